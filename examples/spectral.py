"""Gradient descent with the step of Barzilai and Borwein (1988), and backtracking."""

import gradus


def solve(run, x, first_step=1.0, memory=10):
    f, g = run.value_gradient(x)
    step, recent = first_step, [f]
    while step > 1e-30:
        f = run.value(x - step * g)
        if not f < max(recent) - 1e-4 * step * (g @ g):  # it may rise, but not for long
            step /= 2
            continue
        x = x - step * g
        if not run.accept(x):
            return
        s, y = -step * g, (g_new := run.gradient(x)) - g
        step = (s @ s) / (s @ y) if s @ y > 0 else first_step
        g, recent = g_new, (recent + [f])[-memory:]


gradus.serve(solve)
