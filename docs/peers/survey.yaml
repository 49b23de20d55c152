# The survey of docs/performance.md: other sizes and kinds than in workloads.yaml, written the same way.
experiments:
  # Numba: perceptron_peer.py numba --points 77 --dims 5 --inputs uniform --labels teacher --runs 20000
  pla-77x5: {kind: pla, seeds: 1e5, params: {points: 77, dims: 5, inputs: uniform, labels: teacher}}
  # Numba: perceptron_peer.py numba --points 333 --dims 13 --inputs gaussian --labels teacher --runs 3000
  pla-333x13: {kind: pla, seeds: 10000, params: {points: 333, dims: 13, inputs: gaussian, labels: teacher}}
  # Numba: perceptron_peer.py numba --points 1001 --dims 777 --inputs gaussian --labels teacher --runs 40
  pla-1001x777: {kind: pla, seeds: 150, params: {points: 1001, dims: 777, inputs: gaussian, labels: teacher}}
  # Numba: perceptron_peer.py numba --points 41 --dims 23 --inputs gaussian --labels random --runs 5000
  pla-41x23-random-labels: {kind: pla, seeds: 1e5, params: {points: 41, dims: 23, inputs: gaussian, labels: random}}
  # Numba: perceptron_peer.py numba --points 150 --dims 9 --inputs gaussian --labels teacher --visit random --runs 4000
  pla-150x9-random-order: {kind: pla, seeds: 20000, params: {points: 150, dims: 9, inputs: gaussian, labels: teacher, visit: random}}
  # Numba: perceptron_peer.py numba --points 100000 --dims 2 --inputs uniform --labels teacher --runs 100
  pla-100000x2: {kind: pla, seeds: 100, params: {points: 100000, dims: 2, inputs: uniform, labels: teacher}}
  # Numba: perceptron_peer.py numba --points 1000 --dims 3 --inputs uniform --labels random --max-epochs 100000 --runs 1
  pla-one-noisy-run: {kind: pla, params: {points: 1000, dims: 3, inputs: uniform, labels: random, max_epochs: 100000, train_inseparable: true}}

  # NNLS: perceptron_peer.py nnls --points 61 --dims 29 --inputs gaussian --runs 4000
  separability-61x29: {kind: separability, seeds: 1e5, params: {points: 61, dims: 29, inputs: gaussian}}
  # NNLS: perceptron_peer.py nnls --points 1000 --dims 7 --inputs gaussian --runs 1000
  separability-1000x7: {kind: separability, seeds: 1e5, params: {points: 1000, dims: 7, inputs: gaussian}}
  # NNLS: perceptron_peer.py nnls --points 2000 --dims 1000 --inputs gaussian --runs 1
  separability-2000x1000: {kind: separability, seeds: 5, params: {points: 2000, dims: 1000, inputs: gaussian}}

  # Numba: gradient_peer.py --points 4 --dims 2 --hidden 4 --activation tanh --max-epochs 1000 --runs 1500
  gradient-4x2-hidden-4: {kind: gradient, seeds: 8000, params: {points: 4, dims: 2, hidden: 4, activation: tanh, max_epochs: 1000, <<: &endless {inputs: gaussian, stop: settled, learning_rate: 1e-9}}}
  # Numba: gradient_peer.py --points 200 --dims 20 --hidden 16 --activation tanh --max-epochs 1000 --runs 10
  gradient-200x20-hidden-16: {kind: gradient, seeds: 40, params: {points: 200, dims: 20, hidden: 16, activation: tanh, max_epochs: 1000, <<: *endless}}
  # Numba: gradient_peer.py --points 101 --dims 7 --hidden 0 --activation linear --max-epochs 1000 --runs 1000
  gradient-linear-101x7: {kind: gradient, seeds: 2000, params: {points: 101, dims: 7, hidden: 0, activation: linear, max_epochs: 1000, <<: *endless}}
  # Numba: gradient_peer.py --points 100000 --dims 50 --hidden 0 --activation linear --max-epochs 300 --runs 1
  gradient-linear-100000x50: {kind: gradient, params: {points: 100000, dims: 50, hidden: 0, activation: linear, max_epochs: 300, <<: *endless}}
  # Numba: gradient_peer.py --points 100 --dims 5 --hidden 3 --activation tanh --batch 1 --max-epochs 50000 --runs 1
  gradient-one-online-run: {kind: gradient, params: {points: 100, dims: 5, hidden: 3, activation: tanh, batch: 1, max_epochs: 50000, <<: *endless}}

  # Brian2: brian2_peer.py population --neurons 1 --seconds 2000
  lif-1-neuron: {kind: lif, params: {neurons: 1, duration: 2000 s, method: exact, <<: &spread {current: 20 mV, current_spread: 10 mV, refractory: 2 ms}}}
  # Brian2: brian2_peer.py noisy --neurons 17 --seconds 500
  lif-17-noisy: {kind: lif, params: {neurons: 17, duration: 500 s, noise: 5 mV, <<: *spread}}
  # Brian2: brian2_peer.py population --neurons 10000000 --seconds 0.05
  lif-10000000: {kind: lif, params: {neurons: 1e7, duration: 0.05 s, method: exact, <<: *spread}}
  # Brian2: methods_peer.py lif euler --seconds 10
  lif-euler: {kind: lif, params: {neurons: 1e4, duration: 10 s, method: euler, <<: *spread}}
  # Brian2: methods_peer.py lif rk4 --neurons 1000000 --seconds 0.1
  lif-rk4-1000000: {kind: lif, params: {neurons: 1e6, duration: 0.1 s, method: rk4, <<: *spread}}
  # Brian2: methods_peer.py lif-sine euler --seconds 10
  lif-sine: {kind: lif, params: {neurons: 1e4, duration: 10 s, method: euler, ac_amplitude: 5 mV, ac_frequency: 40 Hz, <<: *spread}}
  # Brian2: methods_peer.py hh euler --seconds 0.01
  hh-euler: {kind: integrators, params: {model: hh, method: euler, neurons: 1e4, dt: 0.01 ms, duration: 10 ms}}
  # Brian2: methods_peer.py hh rk4 --seconds 0.01
  hh-rk4: {kind: integrators, params: {model: hh, method: rk4, neurons: 1e4, dt: 0.01 ms, duration: 10 ms}}
  # Brian2: methods_peer.py hh exponential_euler --seconds 0.01
  hh-exponential-euler: {kind: integrators, params: {model: hh, method: exponential-euler, neurons: 1e4, dt: 0.01 ms, duration: 10 ms}}

  # Brian2: brian2_peer.py cuba --neurons 400 --seconds 10
  cuba-400: {kind: network, params: {model: cuba, neurons: 400, duration: 10 s}}
  # Brian2: brian2_peer.py cuba --neurons 40000 --seconds 2
  cuba-40000: {kind: network, params: {model: cuba, neurons: 40000, duration: 2 s}}
  # Brian2: brian2_peer.py cuba --neurons 3000000 --seconds 0.05
  cuba-3000000: {kind: network, params: {model: cuba, neurons: 3000000, duration: 0.05 s}}
  # Brian2: brian2_peer.py coba --neurons 400 --seconds 10
  coba-400: {kind: network, params: {model: coba, neurons: 400, duration: 10 s}}
  # Brian2: brian2_peer.py coba --neurons 40000 --seconds 2
  coba-40000: {kind: network, params: {model: coba, neurons: 40000, duration: 2 s}}
  # Brian2: brian2_peer.py brunel --neurons 1250 --seconds 1
  brunel-1250: {kind: network, params: {model: brunel, neurons: 1250, duration: 1 s}}
  # Brian2: brian2_peer.py brunel --neurons 125000 --seconds 1
  brunel-125000: {kind: network, params: {model: brunel, neurons: 125000, duration: 1 s}}

  # Numba, matrix: hopfield_peer.py matrix --runs 300
  hopfield-1000x140: {kind: hopfield, seeds: 3e4, params: {neurons: 1000, patterns: 140}}
  # Numba, no matrix: hopfield_peer.py overlaps --runs 5000
  hopfield-1000x140-overlaps: {kind: hopfield, seeds: 3e4, params: {neurons: 1000, patterns: 140}}
  # Numba, no matrix: hopfield_peer.py overlaps --neurons 77 --patterns 9 --flip 0.2 --runs 200000
  hopfield-77x9: {kind: hopfield, seeds: 5e5, params: {neurons: 77, patterns: 9, flip: 0.2}}
  # Numba, no matrix: hopfield_peer.py overlaps --neurons 9000 --patterns 1350 --runs 20
  hopfield-9000x1350: {kind: hopfield, seeds: 50, params: {neurons: 9000, patterns: 1350}}
  # Brian2: stdp_peer.py
  stdp: {kind: stdp, params: {duration: 100 s}}
  # Numba: coding_peer.py --runs 2000000
  coding: {kind: coding, seeds: 5e6, params: {code: temporal, lost: 0.1, extra: 0.1}}
  # Numba: coding_peer.py --neurons 9 --jitter 0.5 --runs 200000
  coding-jitter: {kind: coding, seeds: 3e5, params: {code: temporal, lost: 0.1, extra: 0.1, neurons: 9, jitter: 1 ms}}
