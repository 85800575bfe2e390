"""An outcome against each predictor of a formula."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from plyfit.figures.style import BLACK, FEWEST_DOTS, draw_dots, panels, shortened, spread, styled
from plyfit.formula import Formula, Term, Variable, parse_formula
from plyfit.measures.margins import ends_of
from plyfit.models.policy import Floats
from plyfit.results.measures import title_of
from plyfit.stats.design import Untestable, complete_rows, outcome_values
from plyfit.stats.effects import person_numbers
from plyfit.stats.numbers import mean_interval
from plyfit.stats.regression import Clustered, regress

_MARKERS = "Dso^vPX"
_DASHES = ("-", "--", ":", "-.")
_MOST_STEPS = 6
_X_ENDS, _Y_ENDS = ["x_low", "x_high"], ["y_low", "y_high"]


_MARKS = {
    "dot": "A dot is one participant.",
    "dots": "Dots are participants' values, and a thin line joins those of one participant.",
    "ends": "A faint bar through a dot is that participant's own interval.",
    "mean": "Larger markers are means over participants.",
    "interval": "Bars are their 95% intervals.",
    "line": "A thick straight line is a least-squares fit to the dots.",
    "curve": "A thick curve is a polynomial, fitted to the dots by least squares.",
    "band": "Its band is a 95% interval, with participants as the unit.",
}


def plot_effects(participants: pd.DataFrame, formula: str, outcome: int = 0) -> Figure:
    """The data behind `estimate_effects`, for the outcome at that place in `formula`.

    There is a panel for each predictor, and for each interaction of two that involves groups.
    """
    return captioned_effects(participants, formula, outcome)[0]


@styled()
def captioned_effects(participants: pd.DataFrame, formula: str, outcome: int) -> tuple[Figure, str]:
    """The figure of `plot_effects`, and a key to the marks that it has."""
    parsed = parse_formula(formula)
    measured = parsed.outcomes[outcome]
    table = participants.reset_index(drop=True)
    values = outcome_values(table, measured).dropna()
    data = complete_rows(table.loc[values.index], parsed)
    data[measured] = values
    ends = {
        each: _ends(table, each).loc[data.index].to_numpy()
        for each in (measured, *parsed.predictors)
    }
    data.index = pd.Index(person_numbers(table)[data.index])
    shown = [each for each in parsed.predictors if not _is_power_of_another(each, parsed)]
    terms: list[Term] = [(each,) for each in shown]
    for term in parsed.terms:
        is_pair = len(term) == 2 and set(term) <= set(shown)
        if is_pair and "category" in [data[each].dtype for each in term]:
            # Colour goes to what is fixed for a person, and never to a number.
            terms.append(tuple(sorted(term, key=lambda each: _colour_rank(data[each]))))
    figure, grid = panels(len(terms), columns=3, size=(3.1, 2.8))
    marks: set[str] = set()
    for axes, (across, *by) in zip(grid, terms, strict=True):
        marks |= _draw_panel(axes, data, ends, measured, across, _degree(across, parsed), *by)
        name = across.column if across.function == "poly" else str(across)
        axes.set(xlabel=title_of(name), ylabel=title_of(str(measured)))
    marks -= {"dot"} if "dots" in marks else set()
    key = [text for mark, text in _MARKS.items() if mark in marks]
    if "ends" in marks and marks & {"interval", "band"}:
        key.append("Means and fits take the dots as exact.")
    if len(shown) > 1:
        key.append("Unlike the table, a panel is not adjusted for other terms.")
    return figure, " ".join(key)


def _ends(table: pd.DataFrame, variable: Variable) -> pd.DataFrame:
    """Each row's own interval, on the scale that is drawn."""
    ends = ends_of(table, variable.column)
    if variable.function in ("log", "sqrt"):
        return getattr(np, variable.function)(ends.where(ends > 0))
    if variable.function == "scale":
        values = pd.to_numeric(table[variable.column], errors="coerce")
        return (ends - values.mean()) / (values.std() or 1)
    return ends if variable.function in ("", "numeric", "poly") else ends * np.nan


def _is_power_of_another(variable: Variable, formula: Formula) -> bool:
    plain = {Variable(variable.column), Variable(variable.column, "numeric")}
    return variable.function == "I" and not plain.isdisjoint(formula.predictors)


def _degree(variable: Variable, formula: Formula) -> int:
    """Of the polynomial to draw through the panel of `variable`."""
    if variable.function in ("", "numeric"):
        return max(each.power for each in formula.predictors if each.column == variable.column)
    return variable.power if variable.function == "poly" else 1


def _colour_rank(values: pd.Series) -> tuple[bool, bool]:
    return values.dtype == "category", values.groupby(level=0).nunique().max() == 1


def _draw_panel(
    axes: Axes,
    data: pd.DataFrame,
    ends: dict[Variable, Floats],
    outcome: Variable,
    across: Variable,
    degree: int,
    by: Variable | None = None,
) -> set[str]:
    """Returns the `_MARKS` that it drew."""
    is_levels = data[across].dtype == "category"
    table = pd.DataFrame(
        {
            "x": data[across].cat.codes if is_levels else data[across],
            "y": data[outcome],
            "group": data[by] if by else "",
        }
    ).rename_axis("person")
    table[_X_ENDS + _Y_ENDS] = np.column_stack([ends[across], ends[outcome]])
    dots = table.groupby(["group", "person", "x"], observed=True)
    people = dots.mean()
    people.loc[dots.size() > 1, _Y_ENDS] = np.nan  # no interval is known of a mean of conditions
    people = people.reset_index()
    groups = people.groupby("group", observed=True)
    has_steps = is_levels or people["x"].nunique() <= min(_MOST_STEPS, len(people) / 3)
    handles, marks = [], set()
    for index, (_, rows) in enumerate(groups):
        color = f"C{index}"
        shift = 0.3 * ((index + 0.5) / len(groups) - 0.5) * is_levels
        jitter = spread(len(data), 0.12 / len(groups))[pd.factorize(rows["person"])[0]] * is_levels
        _draw_people(axes, rows.assign(x=rows["x"] + shift + jitter), color)
        marks.add("dots" if rows["person"].duplicated().any() else "dot")
        marks |= {"ends"} if rows[_X_ENDS + _Y_ENDS].notna().any(axis=None) else set()
        look: dict[str, Any] = {
            "color": color if by else BLACK,
            "linestyle": _DASHES[index % len(_DASHES)],
        }
        if has_steps:
            means = pd.DataFrame(
                {"x": x, **mean_interval(own["y"])._asdict()} for x, own in rows.groupby("x")
            )
            if is_levels and not rows["person"].duplicated().any():
                look["linestyle"] = "none"
            margin, marker = means["high"] - means["mean"], _MARKERS[index % len(_MARKERS)]
            bars = axes.errorbar(means["x"] + shift, means["mean"], margin, marker=marker, **look)
            line = bars[0]
            marks |= {"mean", "interval"} if (margin > 0).any() else {"mean"}
        else:
            along = np.linspace(rows["x"].min(), rows["x"].max())
            possible = min(degree, rows["x"].nunique() - 1)
            trend = np.polynomial.Polynomial.fit(rows["x"], rows["y"], possible)
            (line,) = axes.plot(along, trend(along), **look)
            marks.add("curve" if possible > 1 else "line")
            if (margins := _band(rows, along, possible)) is not None:
                low, high = trend(along) - margins, trend(along) + margins
                axes.fill_between(along, low, high, color=look["color"], alpha=0.13, linewidth=0)
                marks.add("band")
        handles.append(line)
    if is_levels:
        labels = [shortened(level, 16) for level in data[across].cat.categories]
        axes.set_xticks(range(len(labels)), labels, rotation=45 * (len("".join(labels)) > 28))
        axes.set_xlim(-0.5, len(labels) - 0.5)
    elif has_steps:
        axes.set_xticks(people["x"].unique())
    if by:
        names = [shortened(str(name), 16) for name, _ in groups]
        axes.legend(handles, names, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    return marks


def _band(rows: pd.DataFrame, along: Floats, degree: int) -> Floats | None:
    """Half the width of a polynomial's 95% interval, unless the dots are too few to give one."""
    from scipy.special import stdtrit

    if not degree or rows["person"].nunique() < FEWEST_DOTS + degree - 1:
        return None
    design, at = (
        np.vander((x - rows["x"].mean()) / rows["x"].std(), degree + 1)
        for x in (rows["x"].to_numpy(float), along)
    )
    try:
        fit = regress(rows["y"].to_numpy(), design, len(design) - degree - 1)
    except Untestable:
        return None
    is_repeated = rows["person"].duplicated().any()
    errors = Clustered(fit, rows["person"].to_numpy()) if is_repeated else fit
    found = errors.estimate(range(degree + 1))
    margins = stdtrit(found.df, 0.975) * np.sqrt((at @ found.covariance * at).sum(axis=1))
    return margins if np.isfinite(margins).all() else None


def _draw_people(axes: Axes, rows: pd.DataFrame, color: str) -> None:
    """A dot for each value, and a line through each person's."""
    draw_dots(axes, rows["x"], rows["y"], color, rows[_X_ENDS], rows[_Y_ENDS])
    points = rows[["x", "y"]].to_numpy(float)
    paths = [points[own] for own in rows.groupby("person").indices.values() if len(own) > 1]
    axes.add_collection(LineCollection(paths, color=color, linewidth=0.5, alpha=0.25, zorder=0))
