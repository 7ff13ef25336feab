"""Atoms made of Python functions. host/internal/python/custom.go reads their arguments in this order.

A function is given NumPy arrays of its own, which it may change. They are vectors where the problem has one output, and
otherwise have a column an output. The host tests the functions at random points before it solves.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from admmhost import _arguments
from admmhost._arguments import Param, number
from admmhost._atoms import Loss, Operator, Penalty, Smooth, Sum
from admmhost._wire import Floats, Function


def _optional(function: Callable[..., object] | None) -> Function | None:
    return None if function is None else Function(function)


def CustomLoss(
    function: Callable[[Floats, Floats], tuple[ArrayLike, ArrayLike]],
    *,
    curvature: Callable[[Floats, Floats], ArrayLike] | None = None,
    conjugate: Callable[[Floats, Floats], ArrayLike] | None = None,
    lipschitz: float = 0,
    targets: Literal["numbers", "two-classes", "classes"] = "numbers",
    link: Literal["log", "logit", "softmax"] | None = None,
    entrywise: bool = False,
) -> Loss:
    """A convex, smooth loss on a batch of rows, with margins z and targets y.

    Args:
        function: Of z and y, gives each row's loss and the derivative in each margin.
        curvature: Of z and y, gives the second derivative in each margin. Without it, differences are taken.
        conjugate: Of u and y, gives each row's sup over z of u·z - loss(z, y). With it the gap is a proven bound.
        lipschitz: A bound on the norm of a row's Hessian. At 0 the solver measures it.
        targets: How y is encoded: as it is, as -1 and +1, or with a column of 0 and 1 for each class.
        link: What turns a margin into a prediction or a probability.
        entrywise: Whether the loss is a sum of one term an output.
    """
    functions = Function(function), _optional(curvature), _optional(conjugate)
    return Loss("loss.Custom", *functions, number(lipschitz), targets, link, bool(entrywise))


def CustomSum(
    function: Callable[[Floats, NDArray[np.int64]], tuple[float, ArrayLike]],
    terms: int,
    shape: int | tuple[int, ...],
    *,
    lipschitz: float = 0,
) -> Sum:
    """A mean of convex, smooth terms, for a problem that is not a linear model of data.

    Args:
        function: Of the weights and a list of terms, which may repeat, gives the sum of those terms and its gradient.
        terms: How many there are.
        shape: That of the weights.
        lipschitz: A bound on the norm of one term's Hessian. At 0 the solver measures it.
    """
    return Sum(
        "loss.CustomSum", Function(function), _arguments.whole(terms), _arguments.shape(shape), number(lipschitz)
    )


def CustomSmooth(function: Callable[[Floats], tuple[float, ArrayLike]], *, lipschitz: float = 0) -> Smooth:
    """A convex, smooth function, which gives its value and its gradient. lipschitz may bound its Hessian's norm."""
    return Smooth("loss.CustomSmooth", Function(function), number(lipschitz))


def CustomPenalty(
    prox: Callable[[Floats, float], ArrayLike],
    value: Callable[[Floats], float] | None = None,
    *,
    conjugate: Callable[[Floats], float] | None = None,
    mu: float | Param = 1,
    constraint: bool = False,
    low_rank: bool = False,
    ties: bool = False,
) -> Penalty:
    """The penalty or constraint mu·h, for a convex function h.

    Args:
        prox: Of v and step, gives the minimiser of step·h(x) + ‖x - v‖²/2.
        value: Gives h(x). A plain constraint needs none.
        conjugate: Of u, gives the sup over x of u·x - h(x), which may be inf. With it the gap is a proven bound.
        mu: The strength, which a path varies.
        constraint: Whether h is infinite somewhere.
        low_rank: Whether prox lowers the rank, which the result then keeps.
        ties: Whether prox makes entries equal, which the result then keeps.
    """
    functions = Function(prox), _optional(value), _optional(conjugate)
    return Penalty("prox.Custom", *functions, number(mu), bool(constraint), bool(low_rank), bool(ties))


def CustomOperator(
    shape: tuple[int, int],
    apply: Callable[[Floats], ArrayLike],
    adjoint: Callable[[Floats], ArrayLike],
    *,
    norm: float = 0,
) -> Operator:
    """A matrix-free operator A, from A @ x and A.T @ y for one vector. norm may bound its largest singular value."""
    return Operator("linop.Custom", _arguments.shape(shape), Function(apply), Function(adjoint), number(norm))
