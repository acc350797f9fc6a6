"""Minimise the objective in memory, with scipy's L-BFGS."""

import numpy as np
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from treegraft.models.kernel import Array
from treegraft.models.maxent.events import Events, Support
from treegraft.models.maxent.objective import Likelihood, Problem
from treegraft.models.maxent.weights import Weights


def fit(events: Events, problem: Problem) -> Weights:
    support = Support.of(events)
    return Weights.trained(support, solve(events, support, problem), problem.n_labels)


def solve(events: Events, support: Support, problem: Problem) -> Array:
    """The parameters at the optimum."""
    from scipy.optimize import minimize  # Here, so that converting pages need not wait for it.

    likelihood = Likelihood(events, support, problem.n_labels)

    def objective(parameters: Array) -> tuple[float, Array]:
        (loss, gradient), (penalty, pull) = likelihood(parameters), problem.penalty(parameters)
        return loss + penalty, gradient + pull

    start = np.zeros(len(support.keys))
    if not len(start):
        return start
    with threadpool_limits(1):  # BLAS would sum in an order that depends on the number of cores.
        return minimize(objective, start, jac=True, method="L-BFGS-B", options={"ftol": 3e-6, "maxcor": 8}).x
