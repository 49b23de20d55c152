experiments:
  # Random labels in the plane: most runs that fail had no line to find.
  pla-vs-n:
    kind: pla
    seeds: 1e4
    params:
      points: {from: 2, to: 20}
      max_epochs: [100, 1000]

  # Labels from a hidden line: more points take longer, and leave less error on new ones.
  generalisation:
    kind: pla
    seeds: 1e4
    params:
      points: [10, 30, 100]
      inputs: centered
      labels: teacher-points
      visit: misclassified
      init: zero
      tie: mistake
      test_points: 1000
