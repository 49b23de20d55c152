# The default sweep: `neurosweep run` computes what is missing of it.
# docs/file-format.md explains the keys, and `neurosweep kinds KIND` the parameters.
experiments:
  # --- Perceptrons ---

  # The points that np.random.seed(137) gives: 13 epochs and 25 updates.
  five-points:
    kind: pla
    seeds: {from: 137, count: 1}
    params: {points: 5, rng: numpy}
    record: {weights: true}

  # How often the rule fails to converge, and whether it ever could.
  pla-vs-n:
    kind: pla
    seeds: 1e5
    params:
      points: {from: 2, to: 20}
      max_epochs: [100, 1000]

  separability-vs-n:
    kind: separability
    seeds: 2e4
    params:
      dims: [2, 5, 10]
      points: {from: 2, to: 40, step: 2}

  # The step at two points per weight sharpens with the dimension.
  capacity:
    kind: separability
    seeds: 1e5
    until: {halfwidth: 0.015}
    params:
      inputs: gaussian
      dims: [4, 19, 49]
      alpha: {from: 1, to: 3, step: 0.2}

  # Learning slows down toward that step.
  learning-time:
    kind: pla
    seeds: 2000
    params:
      inputs: gaussian
      dims: 19
      alpha: {from: 0.5, to: 2, step: 0.25}
      max_epochs: 1e4

  # OR and AND are learned. XOR is proved inseparable, and a hidden layer cures that.
  logic:
    kind: pla
    params:
      gate: [or, and, xor]
      init: zero

  xor:
    kind: gradient
    seeds: 2000
    params:
      gate: xor
      hidden: [0, 2, 4, 8]
    record: {curve: true, seeds: 1}

  # One neuron computes 1,882 of the 65,536 truth tables of four inputs.
  truth-tables:
    kind: gates
    seeds: 65536
    params: {arity: 4}

  # --- Neurons ---

  one-neuron:
    kind: lif
    params: {current: 18 mV, duration: 100 ms}
    record: {spikes: true, voltage: true}

  pulse:
    kind: lif
    params: {current: 25 mV, pulse_start: 20 ms, pulse_end: 70 ms, duration: 100 ms, refractory: 2 ms}
    record: {spikes: true, voltage: true}

  f-i-curve:
    kind: lif
    params:
      neurons: 96
      duration: 5 s
      refractory: 2 ms
      current: {from: 6 mV, to: 30 mV, step: 1.5 mV}
      noise: [0, 2 mV, 5 mV]

  noisy-population:
    kind: lif
    params: {neurons: 1e5, duration: 1 s, current: 12 mV, noise: 4 mV, refractory: 2 ms}
    record: {spikes: 100, voltage: 1}

  million-neurons:
    kind: lif
    params: {neurons: 1e6, duration: 1 s, current: 20 mV, current_spread: 10 mV, refractory: 2 ms, method: exact}

  # Which method and step to choose for a Hodgkin–Huxley neuron.
  work-precision:
    kind: integrators
    params: {model: hh, spike_timing: interpolated, duration: 40 ms}
    cases:
      - method: [euler, backward-euler, exponential-euler, rk2, rk4]
        dt: [0.002 ms, 0.005 ms, 0.01 ms, 0.02 ms, 0.05 ms, 0.1 ms, 0.2 ms]
      - method: rk45
        tolerance: [1e-4, 1e-6, 1e-8, 1e-10]

  # --- Networks ---

  brunel-phases:
    kind: network
    params:
      model: brunel
      duration: 500 ms
      g: {from: 3, to: 8, step: 1}
      eta: [0.9, 1.5, 2, 3, 4]

  brunel-raster:
    kind: network
    params: {model: brunel, g: 6, eta: 4, duration: 300 ms}
    record: {spikes: 200, voltage: 2}

  # --- Memory, plasticity and codes ---

  recall-vs-load:
    kind: hopfield
    seeds: 500
    params:
      neurons: [250, 1000, 2000]
      load: {from: 0.1, to: 0.2, step: 0.02}

  recall-vs-noise:
    kind: hopfield
    seeds: 200
    params:
      neurons: 200
      load: 0.13
      rule: [hebb, storkey, projection]
      flip: {from: 0, to: 0.5, step: 0.05}

  # Weights split to the two bounds, and correlated inputs win.
  plasticity:
    kind: stdp
    params:
      correlation: [0, 0.01]
    record: {weights: true, learning: true}

  # The temporal code carries more, until its spikes jitter.
  codes-vs-jitter:
    kind: coding
    seeds: 1e4
    params:
      code: [rate, temporal]
      jitter: {from: 0 ms, to: 4 ms, step: 0.5 ms}

  population-code:
    kind: coding
    seeds: 1e4
    params:
      lost: 0.2
      extra: 0.05
      neurons: {from: 1, to: 1000, count: 7, scale: log}
