"""An outcome against a predictor: first as a table of marks, and then drawn from that table."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from plyfit.data import UNIT
from plyfit.figures.style import BLACK, FEWEST_DOTS, draw_dots, panels, shortened, spread, styled
from plyfit.formula import Formula, Term, Variable, parse_formula
from plyfit.measures.margins import ends_of, is_mostly_prior
from plyfit.models.policy import Floats
from plyfit.results.labels import label_of
from plyfit.results.population import CENTILES
from plyfit.stats.design import Untestable, complete_rows, outcome_values
from plyfit.stats.effects import person_numbers
from plyfit.stats.numbers import mean_interval
from plyfit.stats.regression import Clustered, regress

_MARKERS = "Dso^vPX"
_DASHES = ("-", "--", ":", "-.")
_MOST_STEPS = 6
_X_ENDS, _Y_ENDS = ["x_low", "x_high"], ["y_low", "y_high"]
_CENTILES = [f"centile_{each}" for each in CENTILES]
MARKS = ["mark", *UNIT, "person", "group", "x", *_X_ENDS, "y", *_Y_ENDS, "mostly_prior"]
"""`mark` is person, mean (of the dots), fit (to the dots), slope (as stated) or population."""


@styled()
def plot_effects(participants: pd.DataFrame, formula: str, outcome: int = 0) -> Figure:
    """The data behind `estimate_effects`, for the outcome at that place in `formula`.

    There is a panel for each predictor, and for each interaction of two that involves groups.
    """
    parsed = parse_formula(formula)
    measured, shown = parsed.outcomes[outcome], []
    plain = {each.column for each in parsed.predictors if each.function in ("", "numeric")}
    for term in dict.fromkeys([*((each,) for each in parsed.predictors), *parsed.terms]):
        if not any(each.function == "I" and each.column in plain for each in term):
            shown.append(effect_marks(participants, parsed, measured, term))
    shown = [marks for marks in shown if len(marks)]
    figure, grid = panels(len(shown), columns=3, size=(3.1, 2.8))
    for axes, marks in zip(grid, shown, strict=True):
        draw_effect(axes, marks)
    return figure


def effect_marks(
    participants: pd.DataFrame,
    formula: Formula,
    outcome: Variable,
    term: Term,
    curves: pd.DataFrame | None = None,
    slope: pd.Series | None = None,
) -> pd.DataFrame:
    """A row for each mark of `term`'s panel, or none if it cannot be drawn.

    The trend is the population's from this outcome's `curves`, or else the row `slope` of a table
    of effects, or else the dots' own. `attrs` has the variables of the axes.
    """
    table = participants.reset_index(drop=True)
    values = outcome_values(table, outcome).dropna()
    data = complete_rows(table.loc[values.index], formula)
    table, person = table.loc[data.index], person_numbers(table)[data.index]
    # Colour goes to what is fixed for a person, and never to a number.
    across, *by = sorted(
        term,
        key=lambda v: (data[v].dtype == "category", data[v].groupby(person).nunique().max() == 1),
    )
    if len(by) > 1 or (by and data[by[0]].dtype != "category"):
        return pd.DataFrame(columns=MARKS)
    if curves is not None and not by:
        # A predictor that interacts with a factor has a curve for each of its levels alone.
        partners = curves.loc[curves["predictor"] == across.column, "by"].tolist()
        by = [each for each in formula.predictors if each.column in partners][:1]
    population = pd.DataFrame() if curves is None else _curve_of(curves, across, by)
    x, degree = data[across], _degree(across, formula)
    is_levels = x.dtype == "category"
    if not is_levels and (len(population) or across.function in ("poly", "s")):
        across = Variable(across.column)
        x = pd.to_numeric(table[across.column])
    people = table[UNIT].assign(person=person, group=data[by[0]] if by else "", x=x, y=values)
    people[_X_ENDS + _Y_ENDS] = np.column_stack([_ends(table, each) for each in (across, outcome)])
    people = people.assign(mostly_prior=is_mostly_prior(table, across.column, outcome.column))
    people = people.sort_values(["group", "person", "x"]).assign(mark="person")
    means = people.groupby(["group", "person", "x"], observed=True)["y"].mean().reset_index()
    trends = [population] if len(population) else _trends(means, degree, None if by else slope)
    marks = pd.concat([people.astype({"group": object}), *trends], ignore_index=True)
    marks = marks.reindex(columns=MARKS + _CENTILES * bool(len(population)))
    marks["x"] = marks["x"].astype(x.dtype if is_levels else float)
    marks.attrs = {"x": across, "y": outcome, "by": by[0] if by else None}
    return marks


def _curve_of(curves: pd.DataFrame, across: Variable, by: list[Variable]) -> pd.DataFrame:
    rows = curves[curves["predictor"].eq(across.column)]
    rows[["by", "by_level"]] = rows[["by", "by_level"]].astype(object).fillna("")
    rows = rows[rows["by"].eq(by[0].column if by else "")]
    x = rows["value"] if rows["value"].count() else rows["level"]
    names = {"mean": "y", "low": "y_low", "high": "y_high", "by_level": "group"}
    return rows[[*names, *_CENTILES]].rename(columns=names).assign(x=x, mark="population")


def _ends(table: pd.DataFrame, variable: Variable) -> pd.DataFrame:
    """Each row's own interval, on the scale that is drawn."""
    ends = ends_of(table, variable.column)
    if variable.function in ("log", "sqrt"):
        return getattr(np, variable.function)(ends.where(ends > 0))
    if variable.function == "scale":
        values = pd.to_numeric(table[variable.column], errors="coerce")
        return (ends - values.mean()) / (values.std() or 1)
    return ends if variable.function in ("", "numeric") else ends * np.nan


def _degree(variable: Variable, formula: Formula) -> int:
    """Of the polynomial to draw through the panel of `variable`."""
    if variable.function == "I":
        return 1
    same = [each for each in formula.predictors if each.column == variable.column]
    return max(3 if each.function == "s" else each.power for each in same)


def _has_steps(people: pd.DataFrame) -> bool:
    x = people.drop_duplicates(["person", "x"])["x"]
    return x.dtype == "category" or x.nunique() <= min(_MOST_STEPS, len(x) / 3)


def _trends(people: pd.DataFrame, degree: int, slope: pd.Series | None) -> Iterator[pd.DataFrame]:
    for group, rows in people.groupby("group", observed=True):
        if has_steps := _has_steps(people):
            means = [(x, mean_interval(own["y"])) for x, own in rows.groupby("x", observed=True)]
            yield pd.DataFrame(
                {"x": x, "y": each.mean, "y_low": each.low, "y_high": each.high}
                for x, each in means
            ).assign(mark="mean", group=group)
        if rows["x"].dtype == "category" or (has_steps and slope is None):
            continue
        along = np.linspace(rows["x"].min(), rows["x"].max())
        if slope is None:
            possible = min(degree, rows["x"].nunique() - 1)
            y = np.polynomial.Polynomial.fit(rows["x"], rows["y"], possible)(along)
            low, high = y + np.outer([-1, 1], _band(rows, along, possible))
        else:
            rises = np.outer(slope[["estimate", "low", "high"]], along - rows["x"].mean())
            y, *ends = rows["y"].mean() + rises.astype(float)
            low, high = np.sort(ends, axis=0)
        line = pd.DataFrame({"x": along, "y": y, "y_low": low, "y_high": high})
        yield line.assign(mark="fit" if slope is None else "slope", group=group)


def _band(rows: pd.DataFrame, along: Floats, degree: int) -> Floats:
    """Half the width of a polynomial's 95% interval, or NaN if the dots are too few to give one."""
    from scipy.special import stdtrit

    if not degree or rows["person"].nunique() < FEWEST_DOTS + degree - 1:
        return along * np.nan
    design, at = (
        np.vander((x - rows["x"].mean()) / rows["x"].std(), degree + 1)
        for x in (rows["x"].to_numpy(float), along)
    )
    try:
        fit = regress(rows["y"].to_numpy(), design, len(design) - degree - 1)
    except Untestable:
        return along * np.nan
    is_repeated = rows["person"].duplicated().any()
    errors = Clustered(fit, rows["person"].to_numpy()) if is_repeated else fit
    found = errors.estimate(range(degree + 1))
    return stdtrit(found.df, 0.975) * np.sqrt((at @ found.covariance * at).sum(axis=1))


def draw_effect(
    axes: Axes, marks: pd.DataFrame, experiment: str | None = "", with_people: bool = True
) -> None:
    """Draw a table of `effect_marks`, with the labels of `experiment`."""
    people, by = marks[marks["mark"] == "person"], marks.attrs["by"]
    is_levels, steps = marks["x"].dtype == "category", np.array([])
    places = marks["x"].cat.codes if is_levels else marks["x"]
    if _has_steps(people):
        steps = np.unique(places[people.index])
    gap = np.diff(steps).min() if len(steps) > 1 else 0
    groups, handles = people["group"].unique(), {}
    for index, group in enumerate(groups):
        shift = 0.6 * gap * ((index + 0.5) / len(groups) - 0.5) * is_levels
        color, own = f"C{index}", marks.assign(x=places + shift)[marks["group"] == group]
        look: dict[str, Any] = {
            "color": color if by else BLACK,
            "linestyle": _DASHES[index % len(_DASHES)],
        }
        for mark, rows in own.groupby("mark", sort=False):
            if mark == "person":
                jitter = spread(len(people), 0.2 * gap / len(groups))[rows["person"].astype(int)]
                if with_people:
                    _draw_people(axes, rows.assign(x=rows["x"] + jitter), color)
                continue
            if mark == "population" and with_people and (is_levels or not by):
                _draw_centiles(axes, rows, 0.27 / len(groups) * is_levels)
            if is_levels or mark == "mean":
                bars = abs(rows[_Y_ENDS].sub(rows["y"], axis=0)).T
                is_joined = by and not (own["mark"] == "slope").any()
                style: dict[str, Any] = look | {
                    "marker": _MARKERS[index % len(_MARKERS)],
                    "zorder": 3,
                }
                style |= {} if is_joined else {"linestyle": "none"}
                handles[group] = axes.errorbar(rows["x"], rows["y"], bars, **style)[0]
            else:
                handles[group] = _draw_line(axes, rows, look)
    if is_levels:
        labels = [shortened(level, 16) for level in marks["x"].cat.categories]
        axes.set_xticks(range(len(labels)), labels, rotation=45 * (len("".join(labels)) > 28))
        axes.set_xlim(-0.5, len(labels) - 0.5)
    elif len(steps):
        axes.set_xticks(steps)
    if by:
        names = [shortened(str(name), 16) for name in handles]
        where: dict[str, Any] = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "ncols": 3}
        axes.legend(handles.values(), names, title=label_of(by, experiment).title, **where)
    x, y = (shortened(label_of(marks.attrs[each], experiment).title, 48) for each in "xy")
    axes.set(xlabel=x, ylabel=y)


def _draw_line(axes: Axes, rows: pd.DataFrame, look: dict[str, Any]) -> Any:
    if rows[_Y_ENDS].notna().all(axis=None):
        low, high = rows[_Y_ENDS].to_numpy().T
        axes.fill_between(rows["x"], low, high, color=look["color"], alpha=0.22, lw=0, zorder=2)
    return axes.plot(rows["x"], rows["y"], **look)[0]


def _draw_centiles(axes: Axes, rows: pd.DataFrame, half_width: float) -> None:
    """Bands along a number, or a box behind each level."""
    look: dict[str, Any] = {"color": "C4", "alpha": 0.16, "linewidth": 0, "zorder": 0}
    for low, high in ((_CENTILES[0], _CENTILES[-1]), (_CENTILES[1], _CENTILES[-2])):
        if half_width:
            bars = axes.bar(rows["x"], rows[high] - rows[low], 2 * half_width, rows[low], **look)
            for bar in bars:
                bar.sticky_edges.y.clear()
        else:
            axes.fill_between(rows["x"], rows[low], rows[high], **look)


def _draw_people(axes: Axes, rows: pd.DataFrame, color: str) -> None:
    """A dot for each value, and a line through each person's."""
    ends = rows[_X_ENDS], rows[_Y_ENDS]
    draw_dots(axes, rows["x"], rows["y"], color, *ends, hollow=rows["mostly_prior"])
    points = rows[["x", "y"]].to_numpy(float)
    paths = [points[own] for own in rows.groupby("person").indices.values() if len(own) > 1]
    axes.add_collection(LineCollection(paths, color=color, linewidth=0.4, alpha=0.2, zorder=0))
