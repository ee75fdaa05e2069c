"""The SciPy example, which with `tell` also says how many evaluations SciPy claims."""

import os
import sys

from scipy import optimize

import gradus

sys.path.insert(0, os.path.join("..", "..", "..", "examples"))
import scipy_solver

results = []
for name in "minimize", "least_squares":
    def keeping(*args, call=getattr(optimize, name), **keywords):
        results[:] = [call(*args, **keywords)]
        return results[0]
    setattr(optimize, name, keeping)


def solve(run, x, tell=False, **params):
    reason = scipy_solver.solve(run, x, **params)
    return f"{reason} {results[0].nfev} {results[0].get('njev', results[0].nfev)}" if tell else reason


gradus.serve(solve)
