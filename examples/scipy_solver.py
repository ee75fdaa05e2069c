"""SciPy's minimize and least_squares as solvers for gradus.

    {method: external, command: [python3, scipy_solver.py], params: {method: trf}}

`method` is SciPy's. The other params are keywords of least_squares, or options
of minimize. Every call that SciPy makes is counted, and nothing else is. Its
tolerances and limits are off unless written, so that gradus's rules end a run.
"""

import itertools

import numpy as np
from scipy import optimize

import gradus

NEVER = 2**31 - 1


def solve(run, x, method="L-BFGS-B", **options):
    report = reporter(run, x)
    if method in ("lm", "trf", "dogbox"):
        return least_squares(run, x, report, method, options)
    return minimize(run, x, report, method.lower(), options)


def reporter(run, start):
    """A function that reports a point if it is new; SciPy also shows rejected steps."""
    last = start.copy()

    def report(x, *_):
        if not np.array_equal(x, last):
            last[:] = x
            if not run.accept(x):
                raise gradus.Stop

    return report


def minimize(run, x, report, method, options):
    kind = options.pop("curvature", "exact")
    given = {}
    if method not in ("nelder-mead", "powell", "cobyla", "cobyqa"):
        given["jac"] = run.gradient
    if method in ("dogleg", "trust-exact"):
        given["hess"] = lambda x: run.curvature(x, kind)
    if method in ("newton-cg", "trust-ncg", "trust-krylov", "trust-constr"):
        given["hessp"] = lambda x, v: run.curvature_product(x, v, kind)
    if np.isfinite([run.lower, run.upper]).any():
        if method not in ("nelder-mead", "powell", "l-bfgs-b", "tnc", "trust-constr"):
            raise ValueError(f"SciPy's {method} does not keep to bounds")
        given["bounds"] = optimize.Bounds(run.lower, run.upper, keep_feasible=True)
    limits = {"tnc": ["maxfun"], "l-bfgs-b": ["maxfun", "maxiter"], "cobyqa": ["maxfev", "maxiter"]}
    limits = dict.fromkeys(limits.get(method, ["maxiter"]), NEVER)

    result = optimize.minimize(run.value, x, method=method, tol=1e-30, callback=report,
                               options=limits | options, **given)
    report(result.x)
    if not result.success:
        return None
    if "gtol" in options and np.abs(result.get("grad", result.get("jac"))).max() <= options["gtol"]:
        return "gtol"
    return "ftol" if "ftol" in options else "xtol" if "xtol" in options else None


def least_squares(run, x, report, method, options):
    """SciPy minimises sum(rho(r**2)) / 2. The weight goes into the residuals, and
    the penalty becomes further residuals, which the loss leaves squared."""
    root, jacobians = np.sqrt(run.weight or 1), itertools.count()
    penalized = np.flatnonzero(run.penalty)
    ridge = np.zeros((len(penalized), run.dim))
    ridge[np.arange(len(penalized)), penalized] = np.sqrt(run.penalty[penalized])

    def residuals(x):
        return np.concatenate([root * run.residuals(x), ridge @ x])

    def jacobian(x):
        # lm has no callback, but all three methods differentiate at accepted points
        # alone. The first is the start, which trf may have nudged off a bound.
        if next(jacobians) > 0:
            report(x)
        return np.concatenate([root * run.jacobian(x), ridge])

    def robust(z):
        rho = np.array([z, np.ones_like(z), np.zeros_like(z)])
        value, slope, curvature = LOSSES[run.loss](z[:run.residual_count] / run.weight, run.delta)
        rho[:, :run.residual_count] = run.weight * value, slope, curvature / run.weight
        return rho

    off = {"ftol": 1e-15, "xtol": 1e-15, "gtol": 1e-15, "max_nfev": NEVER}  # lm refuses much less
    result = optimize.least_squares(residuals, x, jacobian, (run.lower, run.upper), method,
                                    loss=robust if run.loss in LOSSES else "linear", **off | options)
    met = {1: ["gtol"], 2: ["ftol"], 3: ["xtol"], 4: ["ftol", "xtol"]}.get(result.status, [])
    return next((name for name in met if name in options), None)


def soft_l1(z, _):
    root = np.sqrt(1 + z)
    return 2 * z / (root + 1), 1 / root, -0.5 / root**3


def huber(z, delta):
    size = np.maximum(np.sqrt(z), delta)
    straight = size > delta
    return np.where(straight, delta * (2 * size - delta), z), delta / size, straight * -0.5 * delta / size**3


# Twice gradus's losses as functions of z = r**2, with two derivatives.
LOSSES = {"soft_l1": soft_l1, "huber": huber}

if __name__ == "__main__":
    gradus.serve(solve)
