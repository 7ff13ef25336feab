"""Atoms: the parts of a problem, each a call of the Go SDK that the host will make."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from admmhost import _arguments
from admmhost._wire import Json

if TYPE_CHECKING:
    from admmhost._arguments import OperatorLike


class Atom:
    """A constructor's name and arguments. The host checks them, before it solves."""

    def __init__(self, name: str, *args: object) -> None:
        self._name, self._args = name, args

    def _describe(self) -> Json:
        return {"atom": self._name, "args": self._args}

    def _params(self) -> Iterator[str]:
        for arg in self._args:
            for part in arg.values() if isinstance(arg, dict) else (arg,):
                if isinstance(part, Atom):
                    yield from part._params()
                elif isinstance(part, _arguments.Param):
                    yield part.name

    def __repr__(self) -> str:
        shown = [f"<array {arg.shape}>" if isinstance(arg, np.ndarray) else repr(arg) for arg in self._args]
        if self._name in ("of", "minus"):
            return f"{shown[0]}.{self._name}({shown[1]})"
        return f"{self._name}({', '.join(shown)})"


class Loss(Atom):
    """A convex function of one row's margins z and targets y. The objective has its mean over the rows."""


class Sum(Atom):
    """A mean of convex, smooth terms of the weights, which needs no data."""


class Smooth(Atom):
    """A convex, smooth function of the weights, or of the first block of a TwoBlock."""


class Operator(Atom):
    """A linear map, applied to each column of the weights."""


class Penalty(Atom):
    """A penalty or a constraint: a convex function with a proximal operator."""

    def of(self, operator: OperatorLike) -> Penalty:
        """The penalty on operator @ w. It may be an Operator, an array, a SciPy matrix or a LinearOperator."""
        return Penalty("of", self, _arguments.operator(operator))

    def minus(self, b: ArrayLike) -> Penalty:
        """The penalty with b taken from its argument: h.of(A).minus(b) is h(A @ w - b)."""
        return Penalty("minus", self, _arguments.floats(b))


class TwoBlock(Atom):
    """The terms h1(x) + f1(x) + h2(w), with the constraint a1 @ x + a2 @ w = b on a second variable x.

    What is left out is 0, except that a1 is then -I, and a2 is I.
    """

    def __init__(
        self,
        *,
        h1: Penalty | None = None,
        f1: Smooth | None = None,
        a1: OperatorLike | None = None,
        a2: OperatorLike | None = None,
        b: ArrayLike | None = None,
        h2: Penalty | None = None,
    ) -> None:
        operators = (None if a is None else _arguments.operator(a) for a in (a1, a2))
        super().__init__("TwoBlock", h1, f1, *operators, _arguments.floats(b), h2)


Term = Loss | Sum | Smooth | Penalty | TwoBlock


class Problem:
    """The sum of at most one loss and any penalties and constraints. It can be an estimator's objective.

    Its params are the names of the Params in its terms. With none it has mu, 1 by default, which multiplies every
    penalty. A problem without a loss needs the shape of its weights.
    """

    def __init__(self, *terms: Term, shape: int | tuple[int, ...] | None = None) -> None:
        for term in terms:
            if not isinstance(term, Atom):
                raise TypeError(
                    f"a term must come from admmhost.loss or admmhost.prox, as loss.Squared() does, and not be {term!r}"
                )
        self.terms, self.shape = terms, shape

    def _describe(self) -> Json:
        params = sorted({name for term in self.terms for name in term._params()})
        return {
            "terms": self.terms,
            "params": params,
            "shape": None if self.shape is None else _arguments.shape(self.shape),
        }

    def __repr__(self) -> str:
        return f"Problem({', '.join(map(repr, self.terms))})"
