# Five rules for the length of a step, under five ways to choose its direction.
# docs/studies.md sets the outcome beside what textbooks say of these rules.
dataset:
  generate: {function: sines, rows: 200}
network:
  hidden: [10]
  activation: tanh
stop: {target: 1e-4, max_passes: 20000}
seeds: 1..20
solvers:
  - method: gd
    grid: &rules
      line_search: [armijo, goldstein, wolfe, strong-wolfe, exact]
  - {method: cg, grid: *rules}
  - {method: lbfgs, grid: *rules}
  - {method: bfgs, grid: *rules}
  - {method: newton, grid: *rules}
tables:
  - name: main
    caption: The cost of bringing the objective of a 3-10-1 network down to 1e-4
    rows: [solver.method, solver.line_search]
    within: [solver.method]
    target: 1e-4
    summary: median
    columns: [iterations, f_evals, j_evals, passes]
  - name: passes
    caption: Passes over the rows until the objective is 1e-4
    rows: [solver.line_search]
    across: solver.method
    target: 1e-4
    summary: median
    columns: [passes]
