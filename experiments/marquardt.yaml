# Does Levenberg-Marquardt train a network 10 to 100 times faster than
# backpropagation? Each step of backpropagation has its own row, since the best
# one depends on the error that is asked for.
# docs/studies.md sets the outcome beside the claim.
dataset:
  generate: {function: sines, rows: 200}
  scale: standard
network:
  hidden: [10]
  activation: tanh
stop: {target: 1e-5, max_passes: 10000}
seeds: 1..10
solvers:
  - marquardt
  - {method: backprop, label: backprop by rows, grid: {step: [0.02, 0.05, 0.1, 0.2, 0.5]}}
  - {method: gd, label: backprop on the batch, grid: {step: [0.2, 0.5, 1, 2]}}
tables:
  - name: main
    caption: The cost of bringing the objective of a 3-10-1 network down to three levels
    rows: [solver, solver.step]
    summary: median
    columns:
      - {name: passes, target: 1e-3}
      - {name: passes, target: 1e-4}
      - {name: passes, target: 1e-5}
  - name: seconds
    caption: The same in seconds, which depend on the machine
    rows: [solver, solver.step]
    summary: median
    columns:
      - {name: seconds, target: 1e-3}
      - {name: seconds, target: 1e-4}
      - {name: seconds, target: 1e-5}
