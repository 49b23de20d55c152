experiments:
  # One unit never solves XOR. A hidden layer mostly does.
  xor:
    kind: gradient
    seeds: 1000
    params:
      gate: xor
      hidden: [0, 2, 3, 4, 8]
    record: {curve: true, seeds: 1}

  # A linear unit on OR reaches the least-squares loss of 1, and diverges past a rate of 0.157.
  delta-rule:
    kind: gradient
    seeds: 100
    params:
      gate: or
      activation: linear
      learning_rate: [0.01, 0.05, 0.1, 0.15, 0.16, 0.2]
