# The headline workloads of docs/performance.md, which compare.py and bench_test.go both run.
# The comment above each names its peer, and the command that does the same work.
experiments:
  # Numba: perceptron_peer.py numba --points 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 --runs 5000
  P1:
    kind: pla
    seeds: 1e6
    params:
      points: {from: 2, to: 20}
  # Numba: perceptron_peer.py numba --points 100 --labels teacher --runs 100000
  P2:
    kind: pla
    seeds: 1e6
    params: {points: 100, labels: teacher}
  # Numba: perceptron_peer.py numba --points 500 --dims 50 --inputs gaussian --labels teacher --runs 3000
  P3:
    kind: pla
    seeds: 3e4
    params: {points: 500, dims: 50, inputs: gaussian, labels: teacher}
  # NNLS: perceptron_peer.py nnls --points 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 --runs 8000
  S1:
    kind: separability
    seeds: 3e6
    params:
      points: {from: 2, to: 20}
  # NNLS: perceptron_peer.py nnls --points 22 --dims 10 --inputs gaussian --runs 50000
  S2:
    kind: separability
    seeds: 1e6
    params: {points: 22, dims: 10, inputs: gaussian}
  # NNLS: perceptron_peer.py nnls --points 102 --dims 50 --inputs gaussian --runs 3000
  S3:
    kind: separability
    seeds: 5e4
    params: {points: 102, dims: 50, inputs: gaussian}
  # NNLS: perceptron_peer.py nnls --points 402 --dims 200 --inputs gaussian --runs 150
  S4:
    kind: separability
    seeds: 1000
    params: {points: 402, dims: 200, inputs: gaussian}
  # Brian2: brian2_peer.py population --repeat 3
  L1:
    kind: lif
    params: {neurons: 1e4, duration: 10 s, method: exact, current: 20 mV, current_spread: 10 mV, refractory: 2 ms}
  # Brian2: brian2_peer.py noisy --neurons 100000
  L2:
    kind: lif
    params: {neurons: 1e5, duration: 1 s, noise: 5 mV, current: 20 mV, current_spread: 10 mV, refractory: 2 ms}
  # Brian2: brian2_peer.py cuba --repeat 3
  N1:
    kind: network
    params: {model: cuba, duration: 10 s}
  # Brian2: brian2_peer.py coba --repeat 3
  N2:
    kind: network
    params: {model: coba, duration: 10 s}
  # Brian2: brian2_peer.py brunel --repeat 3
  N3:
    kind: network
    params: {model: brunel, duration: 1 s}
