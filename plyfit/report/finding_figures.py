"""The figure beside each finding, and those that the config composes from them."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from string import ascii_lowercase

import pandas as pd
from matplotlib.axes import Axes

from plyfit.data import UNIT
from plyfit.figures.composed import DPI, compose
from plyfit.figures.effects import draw_effect, effect_marks
from plyfit.figures.style import FINDING_SIZE, panels, styled
from plyfit.figures.uncertainty import plot_people
from plyfit.formula import parse_formula
from plyfit.measures.margins import ends_of, is_mostly_prior
from plyfit.report.captions import HOLLOW
from plyfit.report.effects import AskedEffect, as_effects, effects_asked
from plyfit.report.findings import DEPTH
from plyfit.report.gallery import CaptionedFigure
from plyfit.report.settings import ComposedFigure
from plyfit.results.tables import EVERYONE
from plyfit.stats.formatting import listed
from plyfit.stats.settings import Comparison

_PULLED = (
    " Own estimates hold error and are pulled towards the prior, so they can scatter more, and "
    "differ less on average, than true values do."
)


def finding_figures(
    comparisons: Sequence[Comparison],
    participants: pd.DataFrame,
    effects: pd.DataFrame,
    curves: pd.DataFrame | None = None,
) -> Iterator[CaptionedFigure]:
    """A figure for each effect that could be tested."""
    for name, effect in effects_asked(comparisons).items():
        if len(marks := _marks(effect, participants, effects, curves)):
            with styled():
                figure, (axes,) = panels(1, size=FINDING_SIZE)
                _draw(axes, effect, marks)
            yield CaptionedFigure(
                name, name, _title(effect), _key(marks, effect), figure, _data(marks)
            )


def composed_figures(
    layouts: Mapping[str, ComposedFigure],
    comparisons: Sequence[Comparison],
    participants: pd.DataFrame,
    effects: pd.DataFrame,
    curves: pd.DataFrame | None = None,
) -> Iterator[CaptionedFigure]:
    """The figures of `report.figures`."""
    asked = effects_asked(comparisons)
    for name, layout in layouts.items():
        marks = {
            each: _marks(asked[each], participants, effects, curves) for each in layout.names()
        }
        drawers = {
            each: partial(_draw, effect=asked[each], marks=own, with_people=layout.people)
            for each, own in marks.items()
        }
        letters, titles, data = (
            layout.letters or ascii_lowercase,
            [],
            [pd.DataFrame(columns=["panel"])],
        )
        keys: dict[str, list[str]] = {}
        for letter, each in zip(letters, layout.names(), strict=False):
            titles.append(f"({letter}) {_title(asked[each])}.")
            if len(own := marks[each]):
                own = own[layout.people | own["mark"].ne("person")]
                keys.setdefault(_key(own, asked[each]), []).append(letter)
                data.append(_data(own).assign(panel=letter))
        caption = [f"({', '.join(whose)}) " * (len(keys) > 1) + key for key, whose in keys.items()]
        rows = [[drawers.get(each) for each in row] for row in layout.panels]
        figure = compose(rows, letters, layout.millimetres, layout.height)
        yield CaptionedFigure(
            name, "composed", name, " ".join(titles + caption), figure, pd.concat(data), DPI
        )


def _draw(axes: Axes, effect: AskedEffect, marks: pd.DataFrame, with_people: bool = True) -> None:
    if len(marks):
        draw_effect(axes, marks, effect.comparison.experiment, with_people)
    else:
        axes.text(0.5, 0.5, "Nothing to draw:\nsee the report", ha="center", va="center")
        axes.set(xticks=[], yticks=[])


def depth_figures(participants: pd.DataFrame, model: str) -> Iterator[CaptionedFigure]:
    """Everyone's planning depth, which opens the report of a study that asks nothing else."""
    rows = participants[participants["model"] == model].dropna(subset=DEPTH).sort_values(DEPTH)
    if len(rows := rows[rows["participant"] != EVERYONE]):
        people = rows[UNIT].assign(value=rows[DEPTH], **ends_of(rows, DEPTH))
        people["mostly_prior"] = is_mostly_prior(rows, DEPTH)
        caption = (
            "A dot is one participant's own estimate"
            + " in one condition" * (rows["condition"].nunique() > 1)
            + ", and a bar its interval" * bool(people["low"].count())
            + f".{HOLLOW * bool(people['mostly_prior'].any())}"
        )
        figure = plot_people(people, DEPTH)
        yield CaptionedFigure(DEPTH, DEPTH, "Each participant's depth", caption, figure, people)


def _marks(
    effect: AskedEffect,
    participants: pd.DataFrame,
    effects: pd.DataFrame,
    curves: pd.DataFrame | None,
) -> pd.DataFrame:
    rows = effect.rows_in(as_effects(effects)).dropna(subset="estimate")
    if rows.empty:
        return rows
    first = rows.iloc[0]
    is_line = first["kind"] == "slope" and first["method"] != "rank" and not effect.is_curve
    marks = effect_marks(
        effect.comparison.rows_of(participants),
        parse_formula(effect.comparison.formula),
        effect.outcome,
        effect.predictors,
        None if curves is None else effect.curves_in(curves),
        first if is_line else None,
    )
    # The dots show an obstacle, such as an age of 340. A trend would be the headline it forbids.
    return marks[marks["mark"].eq("person") | rows["obstacle"].eq("").all()]


def _data(marks: pd.DataFrame) -> pd.DataFrame:
    table = marks.drop(columns="person").replace({"": None}).dropna(axis=1, how="all")
    table.attrs = {}
    return table


def _title(effect: AskedEffect) -> str:
    names = listed(effect.label(each).name for each in effect.predictors)
    return f"{effect.label(effect.outcome).subject} by {names}"


def _key(marks: pd.DataFrame, effect: AskedEffect) -> str:
    """It names a kind of mark only if the panel has one."""
    people, kinds = marks[marks["mark"] == "person"], set(marks["mark"])
    is_levels, has_ends = marks["x"].dtype == "category", people.filter(like="_high").count().any()
    trend = marks[marks["mark"].isin(["fit", "mean"])]
    is_adjusted = len(
        {each.column for each in parse_formula(effect.comparison.formula).predictors}
    ) > len(effect.predictors)
    parts = {
        "A dot is one participant": len(people),
        "'s own estimate, and a faint bar its interval": has_ends,
        "; a thin line joins one participant's conditions": people["person"].duplicated().any(),
        ".": len(people),
        HOLLOW: people["mostly_prior"].any(),
        f" The {'large markers are' if is_levels else 'thick line is'} the population's mean, "
        "with its 95% interval.": "population" in kinds,
        " Yellow shades hold the middle 50% and 90% of people's true values.": (
            "population" in kinds and len(people) and (is_levels or not marks.attrs["by"])
        ),
        _PULLED: "population" in kinds and len(people),
        " Large markers are the means of participants' values.": "mean" in kinds,
        " The thick line is a least-squares fit to the dots.": "fit" in kinds,
        " Bars and bands around these are 95% intervals.": trend["y_low"].count(),
        " Unlike the finding, they are not adjusted for other terms.": len(trend) and is_adjusted,
        " The thick line has the stated slope, with its 95% interval, through the mean of the "
        "participants' values.": "slope" in kinds,
        " The test is on ranks.": effect.comparison.method == "rank",
    }
    return "".join(text for text, is_there in parts.items() if is_there).strip()
