# Do constant steps beat decreasing ones, and does any variant of SG catch up with
# SAG? The problems of sag.yaml, with every first step tuned in hindsight.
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
stop: {max_passes: 50}
seeds: 1..3
tuning: {seeds: hindsight, by: objective}
solvers:
  - {label: Constant, method: sgd, order: random, tune: {step: [1e-4, 1e-3, 1e-2, 1e-1, 1]}}
  - {label: 1/t, method: sgd, order: random, decay: 1, tune: &long {step: [1e-3, 1e-2, 1e-1, 1, 10]}}
  - {label: 1/sqrt(t), method: sgd, order: random, decay: 1, power: 0.5, tune: *long}
  - {label: Momentum, method: sgd, order: random, momentum: 0.9, tune: {step: [1e-5, 1e-4, 1e-3, 1e-2, 1e-1]}}
  - {label: Dual averaging, method: dual-averaging, order: random, tune: *long}
  - {label: Kesten, method: kesten, order: random, tune: *long}
  - {label: Growing batches, method: hybrid, tune: {step: [1e-1, 1, 10, 100]}}
  - {label: Weighted passes, method: hybrid, form: weighted, tune: {step: [1e-3, 1e-2, 1e-1, 1]}}
  - {label: Adagrad, method: adagrad, order: random, tune: {step: [1e-2, 1e-1, 1, 10]}}
  - {label: SAG-LS, method: sag}
tables:
  - name: gaps
    caption: Distance from the least objective after 1, 5 and 50 passes.
    rows: [dataset, solver]
    columns: [gap@1, gap@5, gap@50]
plots:
  - {name: gaps, kind: convergence, x: passes, y: gap, panels: dataset}
