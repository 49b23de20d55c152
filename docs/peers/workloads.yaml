# The workloads of docs/performance.md, which compare.py and bench_test.go both run.
experiments:
  P1:
    kind: pla
    seeds: 1e6
    params:
      points: {from: 2, to: 20}
  P2:
    kind: pla
    seeds: 1e6
    params: {points: 100, labels: teacher}
  P3:
    kind: pla
    seeds: 3e4
    params: {points: 500, dims: 50, inputs: gaussian, labels: teacher}
  S1:
    kind: separability
    seeds: 3e6
    params:
      points: {from: 2, to: 20}
  S2:
    kind: separability
    seeds: 1e6
    params: {points: 22, dims: 10, inputs: gaussian}
  S3:
    kind: separability
    seeds: 5e4
    params: {points: 102, dims: 50, inputs: gaussian}
  S4:
    kind: separability
    seeds: 1000
    params: {points: 402, dims: 200, inputs: gaussian}
  L1:
    kind: lif
    params: {neurons: 1e4, duration: 10 s, method: exact, current: 20 mV, current_spread: 10 mV, refractory: 2 ms}
  L2:
    kind: lif
    params: {neurons: 1e5, duration: 1 s, noise: 5 mV, current: 20 mV, current_spread: 10 mV, refractory: 2 ms}
  N1:
    kind: network
    params: {model: cuba, duration: 10 s}
  N2:
    kind: network
    params: {model: coba, duration: 10 s}
  N3:
    kind: network
    params: {model: brunel, duration: 1 s}
  hopfield:
    kind: hopfield
    seeds: 1e5
    params: {neurons: 1000, patterns: 140}
  stdp:
    kind: stdp
    params: {duration: 100 s}
