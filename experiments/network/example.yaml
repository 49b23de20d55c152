experiments:
  # Brunel's phase diagram: inhibition (g) against external drive (eta).
  phase-diagram:
    kind: network
    params:
      model: brunel
      duration: 500 ms
      g: {from: 3, to: 8, step: 1}
      eta: [0.9, 1.5, 2, 3, 4]

  # Strong inhibition and drive: irregular neurons in a fast collective rhythm.
  fast-oscillation:
    kind: network
    params: {model: brunel, g: 6, eta: 4, duration: 300 ms}
    record: {spikes: 200, voltage: 2}

  # The conductance-based benchmark, over five wirings.
  coba:
    kind: network
    seeds: 5
    params: {model: coba, duration: 2 s}
