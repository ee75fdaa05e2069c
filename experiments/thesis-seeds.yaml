# The experiment in thesis.yaml from 100 starts in place of one. TRF and Dogbox
# minimise another loss than the rest, so the methods are ranked by their RMSE.
# docs/thesis.md says what survives of the published ranking.
dataset:
  file: thesis/dados.xls
  url: https://raw.githubusercontent.com/thiagovd/nn/eb7046bd0dfd3b76d84fd6a116475ad7487806b4/dados.xls
  sha256: a6d4d9b275b1aa92742d8b85878f2ab6971813d88cbaf0cec04e8a8f90ae3170
  target: d
network:
  hidden: [10]
  activation: logistic
  output: logistic
  bias: false
  init: {uniform: [0, 1], generator: numpy}
objective: {reduce: sum}
stop: {tolerance: 1e-3, max_iterations: 200}
seeds: 1..100
solvers:
  - label: Gradient descent
    method: backprop
    step: 0.3
    order: cyclic
    stop: {tolerance: off, relative_change: 1e-3, max_iterations: 10000}
  - label: BFGS
    method: bfgs
    <<: &minimize {layerwise: true, gtol: 1e-3}
  - label: Exact trust region
    method: trust-exact
    <<: *minimize
  - label: Newton-CG
    method: trust-ncg
    <<: *minimize
  - label: Levenberg-Marquardt
    method: lm
    <<: &fit {layerwise: true, scaling: none, ftol: 1e-3, xtol: 1e-3, gtol: 1e-3}
  - label: TRF
    method: trf
    <<: *fit
    objective: {loss: soft_l1}
  - label: Dogbox
    method: dogbox
    <<: *fit
    objective: {loss: soft_l1}
tables:
  - name: main
    caption: The thesis's seven methods from 100 starts
    rows: [solver]
    bold: false # a run that stops early is cheap, and no better for it
    columns: [iterations, objective, {name: train_rmse, bold: true}, f_evals, j_evals]
  - name: cost
    caption: The cost of bringing the objective down to 0.005
    rows: [solver]
    target: 0.005
    columns: [j_evals]
  - name: pairs
    caption: Which of two methods ends with the lower RMSE from the same start
    compare: pairs
    columns: [train_rmse]
plots:
  - name: errors
    caption: Where each method ends from 100 starts
    kind: distribution
    y: train_rmse
    y_scale: log
    width: 120
  - name: convergence
    caption: The objective against the gradients or Jacobians evaluated
    x: j_evals
    x_scale: log
    y: objective
  - name: cost
    caption: The share of starts from which a budget brings the objective down to 0.005
    kind: data-profile
    x: j_evals
    target: 0.005
