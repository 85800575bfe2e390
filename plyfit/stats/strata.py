"""A regression within people, and another between them (Mundlak).

Within people, each person's mean is taken out of every column. Between people, there is one mean a
person. A covariate that varies in both ways is in both, with a coefficient in each.
"""

from collections.abc import Sequence

import numpy as np

from plyfit.models.policy import Floats
from plyfit.stats.regression import Clustered, Estimate, combined, regress
from plyfit.stats.terms import FEWEST_PEOPLE, DesignLayout, TermTest


class Strata:
    """The two regressions of one outcome."""

    def __init__(self, layout: DesignLayout, values: Floats) -> None:
        self._layout, self._people = layout, layout.people
        self._changes = layout.people.deviations(values)
        self.residual_sd: dict[str, float] = {}
        if layout.tested("within"):
            self._fit_within()
        if layout.between:
            self._fit_between(layout.people.means(values))

    def _fit_within(self) -> None:
        layout, people = self._layout, self._people
        repeated = people.rows[people.of_row] > 1
        design = layout.deviations[repeated][:, layout.within]
        df = len(design) - people.repeated - len(layout.within)
        self._within = fit = regress(self._changes[repeated], design, df, layout.robust)
        # People have slopes of their own, which only a comparison of two conditions can ignore.
        slopes = any(plan.is_covariate and plan.uses("within") for plan in layout.plans.values())
        is_pairs = people.rows.max() == 2 and not slopes
        self._within_errors = fit if is_pairs else Clustered(fit, people.of_row[repeated])
        self.residual_sd["within"] = fit.variance**0.5

    def _fit_between(self, values: Floats) -> None:
        layout, offsets = self._layout, self._layout.means[:, self._layout.borrowed]
        if layout.borrowed:
            values = values - offsets @ self._within_people(layout.borrowed).values
        design = np.c_[layout.means[:, layout.between], np.ones(len(values))]
        df = len(values) - design.shape[1]
        weights = self._weights(values, design, df)
        self._between = regress(values * weights, design * weights[:, None], df, layout.robust)
        self._leaks = self._between.solver @ (offsets * weights[:, None])
        self.residual_sd["between"] = self._between.variance**0.5

    def _weights(self, values: Floats, design: Floats, df: int) -> Floats:
        """Inverse standard deviations of people's means: a mean of more rows is more precise."""
        rows, inside = self._people.rows, self._layout.deviations[:, self._layout.within]
        room = rows.sum() - len(rows) - inside.shape[1]
        if rows.min() == rows.max() or room < FEWEST_PEOPLE:
            return np.ones(len(rows))
        noise = (
            np.sum(
                (self._changes - inside @ np.linalg.lstsq(inside, self._changes, rcond=None)[0])
                ** 2
            )
            / room
        )
        of_people = max(regress(values, design, df).variance - noise * np.mean(1 / rows), 0)
        variances = of_people + noise / rows
        return np.sqrt(variances.mean() / variances)

    def estimate(self, plan: TermTest, columns: Sequence[int], design: str) -> Estimate:
        """The coefficients of some of a term's columns: `within`, `between` or from `both`."""
        if design == "between":
            return self._between_people(plan, columns)
        are_few = plan.has_few_changers
        within = self._within_few(columns) if are_few else self._within_people(columns)
        if design == "within":
            return within
        return combined(within, self._between_people(plan, columns), shared_variance=are_few)

    def _within_people(self, columns: Sequence[int]) -> Estimate:
        return self._within_errors.estimate([*map(self._layout.within.index, columns)])

    def _within_few(self, columns: Sequence[int]) -> Estimate:
        """The noise within people is taken to be as large as the spread of their means allows."""
        varying = self._layout.varying
        rows = np.linalg.pinv(self._layout.deviations[:, varying])[[*map(varying.index, columns)]]
        noise = self._between.variance / np.mean(1 / self._people.rows)
        return Estimate(rows @ self._changes, rows @ rows.T * noise, self._between.df)

    def _between_people(self, plan: TermTest, columns: Sequence[int]) -> Estimate:
        places, fit = [*map(self._layout.between.index, columns)], self._between
        # People's own slopes on a covariate scatter their means more, the farther out it is.
        errors = Clustered(fit, np.arange(self._people.count)) if len(plan.designs) > 1 else fit
        found = errors.estimate(places)
        if not self._layout.borrowed:
            return found
        # What was taken out for the conditions is an estimate, whose error carries over.
        leaks, error = self._leaks[places], self._within_people(self._layout.borrowed).covariance
        return found._replace(covariance=found.covariance + leaks @ error @ leaks.T)
