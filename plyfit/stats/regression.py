"""Least squares on arrays, with tests that hold for few people."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plyfit.models.policy import Floats
from plyfit.stats.design import Untestable

Ints = NDArray[np.intp]


class Estimate(NamedTuple):
    """Some coefficients, their covariance, and the degrees of freedom that it is known with."""

    values: Floats
    covariance: Floats
    df: float

    def omnibus(self) -> tuple[float, float]:
        """F, and its second degrees of freedom, for all being 0."""
        scale = np.sqrt(np.diag(self.covariance))
        scores, correlation = self.values / scale, self.covariance / np.outer(scale, scale)
        return float(scores @ np.linalg.pinv(correlation) @ scores) / len(scores), self.df


@dataclass(frozen=True, eq=False)
class Regression:
    """A fit of `values` = `design` × `coefficients` + `residuals`."""

    design: Floats
    solver: Floats
    """Turns values into coefficients."""
    coefficients: Floats
    residuals: Floats
    df: int

    @property
    def variance(self) -> float:
        return float(self.residuals @ self.residuals) / self.df

    def estimate(self, places: Sequence[int]) -> Estimate:
        """For errors that are independent and of one size."""
        rows = self.solver[list(places)]
        return Estimate(self.coefficients[list(places)], rows @ rows.T * self.variance, self.df)


def rank_of(design: Floats) -> int:
    lengths = np.linalg.norm(design, axis=0)
    return int(np.linalg.matrix_rank(design / (lengths + 1e-300), 1e-9)) if lengths.any() else 0


def is_full_rank(design: Floats) -> bool:
    return rank_of(design) == design.shape[1]


def regress(values: Floats, design: Floats, df: int, robust: bool = False) -> Regression:
    """Least squares or, if `robust`, Huber's M-estimate."""
    lengths = np.linalg.norm(design, axis=0)
    solver = np.linalg.pinv(design / lengths) / lengths[:, None]
    if np.allclose(design @ (solver @ values), values, rtol=0, atol=1e-12 * abs(values).max()):
        raise Untestable("the terms leave no variation to test against")
    if robust:
        values = _pseudo_values(values, design / lengths, df)
    coefficients = solver @ values
    return Regression(design, solver, coefficients, values - design @ coefficients, df)


def _pseudo_values(values: Floats, design: Floats, df: int) -> Floats:
    """Values on which least squares gives Huber's coefficients and their standard errors."""
    from statsmodels.robust.robust_linear_model import RLM

    if df <= design.shape[1]:
        raise Untestable("there are too few people for a robust regression on these terms")
    spread = np.median(abs(values - np.median(values)))
    fit = RLM(values, design).fit(conv="coefs", tol=1e-8 * abs(values).max()) if spread else None
    if fit is None or fit.scale < 1e-4 * spread:
        raise Untestable("half of the values are fitted exactly, so robust regression has no scale")
    inside = fit.model.M.psi_deriv(fit.sresid).mean()
    small_sample = 1 + design.shape[1] / (df + design.shape[1]) * (1 - inside) / inside
    return fit.fittedvalues + small_sample * fit.scale * fit.model.M.psi(fit.sresid) / inside


class Clustered:
    """Errors that may depend on each other within a person.

    This is the bias-reduced sandwich (CR2), with the degrees of freedom of an approximate
    Hotelling test (Pustejovsky and Tipton). With complete data, it gives the paired t test for
    two of the conditions, and Hotelling's T² for all.
    """

    def __init__(self, fit: Regression, person: Ints) -> None:
        person = np.unique(person, return_inverse=True)[1]
        order = np.argsort(person, kind="stable")
        turn = np.arange(len(person)) - np.searchsorted(person[order], person[order])

        def by_person(rows: Floats) -> Floats:
            padded = np.zeros((person.max() + 1, turn.max() + 1, *rows.shape[1:]))
            padded[person[order], turn] = rows[order]
            return padded

        self._fit = fit
        self._basis = basis = by_person(np.linalg.qr(fit.design)[0])
        self._residuals = by_person(fit.residuals)
        unexplained = np.eye(basis.shape[1]) - basis @ basis.swapaxes(1, 2)
        self._influence = _inverse_root(unexplained) @ by_person(fit.solver.T)

    def estimate(self, places: Sequence[int]) -> Estimate:
        influence, rows = self._influence[..., list(places)], self._fit.solver[list(places)]
        scores = np.einsum("prc,pr->pc", influence, self._residuals)
        lengths = np.linalg.norm(rows, axis=1)
        whitened = influence / lengths @ _inverse_root(rows @ rows.T / np.outer(lengths, lengths))
        # The variance of the sandwich is a sum over pairs of people, here without forming them.
        fitted = whitened.swapaxes(1, 2) @ self._basis
        shared = fitted @ fitted.swapaxes(1, 2)
        own = whitened.swapaxes(1, 2) @ whitened - shared
        pairs = np.tensordot(fitted, fitted, (0, 0))
        spread = (pairs * (pairs + pairs.swapaxes(0, 2))).sum() + _spread(own) - _spread(shared)
        # Someone who alone decides a coefficient leaves no residual to judge it by.
        is_judged = np.allclose(own.sum(axis=0), np.eye(len(rows)), atol=1e-6)
        df = len(rows) * (len(rows) + 1) / spread if is_judged else np.nan
        return _Hotelling(self._fit.coefficients[list(places)], scores.T @ scores, df)


class _Hotelling(Estimate):
    def omnibus(self) -> tuple[float, float]:
        df = self.df - len(self.values) + 1
        return (super().omnibus()[0] * df / self.df, df) if df > 0 else (np.nan, np.nan)


def _spread(blocks: Floats) -> float:
    return (blocks**2).sum() + (np.trace(blocks, axis1=1, axis2=2) ** 2).sum()


def _inverse_root(matrices: Floats) -> Floats:
    sizes, axes = np.linalg.eigh(matrices)
    roots = np.where(sizes > 1e-9, sizes, np.inf) ** -0.5
    return axes * roots[..., None, :] @ axes.swapaxes(-1, -2)


def combined(first: Estimate, second: Estimate, shared_variance: bool) -> Estimate:
    """Two independent estimates of the same thing, weighted by their precision.

    Unless both errors come from one variance, the weights are estimates too, which widens the
    error (Meier's correction).
    """
    weight = second.covariance @ np.linalg.inv(first.covariance + second.covariance)
    values = second.values + weight @ (first.values - second.values)
    if shared_variance:
        return Estimate(values, weight @ first.covariance, second.df)
    share = np.trace(weight) / len(weight)
    widening = 1 + 4 * share * (1 - share) * (1 / first.df + 1 / second.df)
    df = 1 / (share**2 / first.df + (1 - share) ** 2 / second.df)
    return _Hotelling(values, weight @ first.covariance * widening, df)
