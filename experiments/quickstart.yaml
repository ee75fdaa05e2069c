# Seven methods train one small network on generated data, from ten starts.
# Copy this file to begin an experiment of your own.
dataset:
  generate: {function: sines, rows: 250}
  test: 0.2
network:
  hidden: [10]
  activation: tanh
stop: {target: 1e-5, max_iterations: 500}
seeds: 1..10
solvers:
  - backprop
  - bfgs
  - trust-exact
  - trust-ncg
  - lm
  - trf
  - dogbox
tables:
  - name: main
    caption: Training a 3-10-1 network until the objective is 1e-5, or for 500 iterations
    rows: [solver]
    columns: [status, iterations, objective, f_evals, j_evals, test_rmse]
    bold: false # runs that share a target differ in objective by chance alone
plots:
  - name: convergence
    caption: The objective against the passes over the data
    x: passes
    y: objective
  - name: errors
    caption: The error on the test rows
    kind: distribution
    y: test_rmse
  - name: profile
    caption: The passes that it takes to bring the objective down to 1e-4, against the cheapest method's
    kind: performance-profile
    target: 1e-4
