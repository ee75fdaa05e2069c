# Each stored database holds this experiment, run whole and then as two shards.
dataset: {generate: {function: sines, rows: 20}, test: 0.25}
network: {hidden: [2]}
stop: {max_iterations: 3}
optimum: {method: lm, stop: {max_iterations: 5}}
solvers:
  - {method: bfgs, layerwise: true, published: {iterations: 3}}
  - {method: sgd, batch: 4, tune: {step: [0.1, 1e200]}}
