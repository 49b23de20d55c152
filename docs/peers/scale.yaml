# The large and the tiny jobs that scale.py times.
experiments:
  one-run: {kind: pla}
  runs-1e7: {kind: separability, seeds: 1e7}
  runs-1e9: {kind: separability, seeds: 1e9}
  pla-1e8: {kind: pla, seeds: 1e8}
  cells-1e5: {kind: pla, params: {max_epochs: {from: 1, to: 1e5}}}
  five-inputs: {kind: gates, seeds: 4294967296, keep: summary, params: {arity: 5}}
  own-data: {kind: separability, params: {data: points.csv}}
  neurons-1e8: {kind: lif, params: {neurons: 1e8, duration: 20 ms, method: exact, current_spread: 10 mV}}
  population: {kind: lif, params: {neurons: 1e6, duration: 100 ms, noise: 5 mV}}
  seeds-1e6: {kind: lif, seeds: 1e6, params: {duration: 100 ms, noise: 5 mV}}
  f-i-curve: {kind: lif, params: {duration: 10 s, noise: 5 mV, current: {from: 10 mV, to: 30 mV, count: 1e4}}}
  spikes: {kind: lif, params: {neurons: 1e5, duration: 9 s, method: exact}, record: {spikes: true}}
  cuba-1e5: {kind: network, params: {model: cuba, neurons: 1e5, duration: 1 s}}
  synapses-1e9: {kind: network, params: {model: brunel, neurons: 1e6, indegree: 1000, duration: 100 ms}}
  hopfield-50000: {kind: hopfield, params: {neurons: 5e4, load: 0.14}}
  capacity: {kind: separability, seeds: 1e6, params: {inputs: gaussian, dims: 10, alpha: {from: 1, to: 3, step: 0.5}}}
