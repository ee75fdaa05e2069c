# Do full gradients win once hundreds of passes can be afforded? The problems of
# sag.yaml, with a budget ten times as large.
datasets:
  - file: libsvm/a9a
    url: https://raw.githubusercontent.com/konstmish/opt_methods/8a3ae3ab666d916abaa5a61132fb60bb2a059088/optmethods/datasets/a9a
    sha256: f5d5ffd8d865ff41328e7ee043e4b020816914ff6843ff15b98905ddbedce906
  - file: libsvm/mushrooms
    url: https://raw.githubusercontent.com/konstmish/opt_methods/8a3ae3ab666d916abaa5a61132fb60bb2a059088/optmethods/datasets/mushrooms
    sha256: f39a4eb628dc61a7d43760815b061c9e497aa728ce1ad8bde57a09ef6043b538
  - file: libsvm/w8a
    url: https://raw.githubusercontent.com/konstmish/opt_methods/8a3ae3ab666d916abaa5a61132fb60bb2a059088/optmethods/datasets/w8a
    sha256: 6a9fa8fd5f524303240a5db07d4b3d4a51e8b7b4b20a914105d8e3e8c81640f2
network: {hidden: [], bias: false, init: zeros}
objective: {loss: cross_entropy, l2: 1/n}
optimum: {method: newton}
stop: {max_passes: 500}
seeds: 1..3
tuning: {seeds: hindsight, by: objective}
solvers:
  - {label: AFG, method: afg}
  - {label: L-BFGS, method: lbfgs}
  - {label: SG, method: sgd, order: random, tune: {step: [1e-4, 1e-3, 1e-2, 1e-1]}}
  - {label: SAG-LS, method: sag, stop: {gradient: 1e-12}}
tables:
  - name: gaps
    caption: Distance from the least objective after 50 to 500 passes.
    rows: [dataset, solver]
    columns: [gap@50, gap@100, gap@200, gap@500]
plots:
  - {name: gaps, kind: convergence, x: passes, y: gap, panels: dataset}
