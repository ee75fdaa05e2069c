# Which method solves a differential equation soonest? One network meets six equations,
# and the budgets give each method about the same time. docs/equations.md has the outcome.
equations:
  - name: Poisson
    domain: {x: [0, 1], y: [0, 1]}
    holds: -(u_xx + u_yy) = 2*pi^2*sin(pi*x)*sin(pi*y)
    conditions:
      - {at: {x: [0, 1]}, holds: u = 0}
      - {at: {y: [0, 1]}, holds: u = 0}
    points: &points {inside: 2000, edge: 100}
    exact: sin(pi*x)*sin(pi*y)
  - name: heat
    domain: {x: [0, 1], t: [0, 1]}
    holds: u_t = u_xx/4
    conditions:
      - {at: {t: 0}, holds: u = sin(pi*x)}
      - {at: {x: [0, 1]}, holds: u = 0}
    points: *points
    exact: exp(-pi^2*t/4)*sin(pi*x)
  - name: Burgers
    domain: {x: [-1, 1], t: [0, 1]}
    constants: {nu: 0.01/pi}
    holds: u_t + u*u_x = nu*u_xx
    conditions:
      - {at: {t: 0}, holds: u = -sin(pi*x)}
      - {at: {x: [-1, 1]}, holds: u = 0}
    points: *points
    exact: burgers(x, t, nu)
  - name: Helmholtz
    domain: {x: [-1, 1], y: [-1, 1]}
    holds: u_xx + u_yy + u = (1 - 17*pi^2)*sin(pi*x)*sin(4*pi*y)
    conditions:
      - {at: {x: [-1, 1]}, holds: u = 0}
      - {at: {y: [-1, 1]}, holds: u = 0}
    points: *points
    exact: sin(pi*x)*sin(4*pi*y)
  - name: wave
    domain: {x: [0, 1], t: [0, 1]}
    holds: u_tt = 4*u_xx
    conditions:
      - {at: {t: 0}, holds: [u = sin(pi*x) + sin(5*pi*x)/2, u_t = 0]}
      - {at: {x: [0, 1]}, holds: u = 0}
    points: *points
    exact: sin(pi*x)*cos(2*pi*t) + sin(5*pi*x)*cos(10*pi*t)/2
  - name: convection
    domain: {x: [0, 2*pi], t: [0, 1]}
    holds: u_t + 40*u_x = 0
    conditions:
      - {at: {t: 0}, holds: u = sin(x)}
      - {periodic: x}
    points: *points
    exact: sin(x - 40*t)
network: {hidden: [20, 20, 20]}
stop: {max_iterations: 4000}
seeds: 1..2
solvers:
  - {method: marquardt, stop: {max_iterations: 130}}
  - ssbroyden
  - bfgs
  - label: Adam, then L-BFGS
    stages: [{method: adam, batch: all, stop: {max_iterations: 1000}}, lbfgs]
tables:
  - name: errors
    caption: The relative error of a 2-20-20-20-1 network at the end of the budget
    rows: [equation]
    across: solver
    columns: [test_relative_error]
  - name: cost
    caption: The seconds to a relative error of 5e-2
    rows: [equation]
    across: solver
    summary: median
    columns: [{name: seconds, target: {test_relative_error: 5e-2}}]
plots:
  - name: profile
    caption: The time to a relative error of 5e-2, against the fastest method's
    kind: performance-profile
    x: seconds
    target: {test_relative_error: 5e-2}
  - {name: errors, caption: The relative error against time, x: seconds, y: test_relative_error}
