# The study in T. Samolyuk's survey of stochastic gradient methods (2017): six
# methods on logistic regression, with steps tuned in hindsight. docs/survey.md
# sets its claims beside the results.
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
seeds: 1..10
tuning: {seeds: hindsight, by: objective}
solvers:
  - {label: AFG, method: afg}
  - {label: L-BFGS, method: lbfgs}
  - {label: SG, method: sgd, order: random, tune: {step: [1e-4, 1e-3, 1e-2, 1e-1, 1]}}
  - {label: ASG, method: asg, order: random, tune: {step: [1e-3, 1e-2, 1e-1, 1]}}
  - {label: IAG, method: iag, tune: {step: [1e-5, 1e-4, 1e-3, 1e-2, 1e-1]}}
  - {label: SAG-LS, method: sag}
tables:
  - name: gaps
    caption: Distance from the least objective after 1, 5, 25 and 50 passes.
    rows: [dataset, solver]
    columns: [gap@1, gap@5, gap@25, gap@50]
plots:
  - {name: gaps, kind: convergence, x: passes, y: gap, panels: dataset}
  - {name: steps, kind: sensitivity, x: step, y: gap}
