# The table of results in T. V. de Abreu, "Redes Neurais e Algoritmos de
# Otimização" (UFABC, 2022), with the published figures beside the measured.
# docs/thesis.md explains the protocol, and which figures depend on rounding.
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
seeds: [1]
solvers:
  - label: Gradient descent
    method: backprop
    step: 0.3
    order: cyclic
    stop: {tolerance: off, relative_change: 1e-3, max_iterations: 10000}
    published: {iterations: 290, objective: 0.07785, f_evals.1: 580, f_evals.2: 580, j_evals.1: 290, j_evals.2: 290}
  - label: BFGS
    method: bfgs
    <<: &minimize {layerwise: true, gtol: 1e-3}
    published: {iterations: 5, objective: 0.005455, f_evals.1: 331, f_evals.2: 56, j_evals.1: 331, j_evals.2: 56}
  - label: Exact trust region
    method: trust-exact
    <<: *minimize
    published: {iterations: 13, objective: 0.002876, f_evals.1: 788, f_evals.2: 37, j_evals.1: 595, j_evals.2: 37}
  - label: Newton-CG
    method: trust-ncg
    <<: *minimize
    published: {iterations: 6, objective: 0.002353, f_evals.1: 152, f_evals.2: 23, j_evals.1: 140, j_evals.2: 23}
  - label: Levenberg-Marquardt
    method: lm
    <<: &fit {layerwise: true, scaling: none, ftol: 1e-3, xtol: 1e-3, gtol: 1e-3}
    published: {iterations: 7, objective: 0.002776, f_evals.1: 151, f_evals.2: 31, j_evals.1: 106, j_evals.2: 25}
  - label: TRF
    method: trf
    <<: *fit
    objective: {loss: soft_l1}
    published: {iterations: 8, objective: 0.002874, f_evals.1: 115, f_evals.2: 24, j_evals.1: 72, j_evals.2: 24}
  - label: Dogbox
    method: dogbox
    <<: *fit
    objective: {loss: soft_l1}
    published: {iterations: 20, objective: 0.002045, f_evals.1: 273, f_evals.2: 54, j_evals.1: 181, j_evals.2: 52}
tables:
  - name: main
    caption: The thesis's table, rerun. Layer 1 is the hidden layer and layer 2 the output.
    rows: [solver]
    bold: false # one seed cannot rank the methods
    columns:
      - iterations
      - objective
      - {name: f_evals.1, header: f1, math: f_1}
      - {name: f_evals.2, header: f2, math: f_2}
      - {name: j_evals.1, header: J1, math: J_1}
      - {name: j_evals.2, header: J2, math: J_2}
