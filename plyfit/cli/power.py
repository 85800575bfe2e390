"""`plyfit power`."""

import logging
import math
from dataclasses import replace
from pathlib import Path
from textwrap import fill
from typing import Annotated

import pandas as pd
import typer

from plyfit.cli.options import Measure, PilotExperiment, PilotStudy
from plyfit.errors import PlyfitError
from plyfit.figures.style import save_figure
from plyfit.io.storage import write_file
from plyfit.power.figure import power_figure
from plyfit.power.pilot import Pilot
from plyfit.power.plan import FEWEST_PEOPLE, MOST_PEOPLE, Plan, StudyDesign
from plyfit.power.precision import MOVES_A_GAME, simulated_precision
from plyfit.power.wording import effect_of, paragraph, percent

PEOPLE, GAMES = "20,40,80,160,320", "10,20,35,50"
MOST_VALUES, MOST_GAMES = 12, 1000

logger = logging.getLogger(__name__)


def command(
    measure: Measure = "planning_depth",
    design: Annotated[
        StudyDesign,
        typer.Option(case_sensitive=False, help="Two groups, two conditions, or a covariate."),
    ] = "between",
    effect: Annotated[
        float | None,
        typer.Option(help="The difference in SDs of true values (d). For a slope, a correlation."),
    ] = None,
    difference: Annotated[
        float | None,
        typer.Option(help="Instead of --effect: in the measure's units, or its log's."),
    ] = None,
    people: Annotated[
        str, typer.Option(help="Numbers of people, in both groups together.")
    ] = PEOPLE,
    games: Annotated[str, typer.Option(help="Numbers of games, in each condition.")] = GAMES,
    pilot: PilotStudy = None,
    model: Annotated[
        str | None, typer.Option(help="Of the pilot.", show_default="its first")
    ] = None,
    experiment: PilotExperiment = None,
    moves_a_game: Annotated[
        float | None,
        typer.Option(min=1, max=32, show_default=f"the pilot's, or {MOVES_A_GAME:g}"),
    ] = None,
    correlation: Annotated[
        float, typer.Option(min=0, max=1, help="Of a person's true values in two conditions.")
    ] = Plan.correlation,
    alpha: Annotated[
        float, typer.Option(min=0.001, max=0.2, help="Divide it by the number of your tests.")
    ] = Plan.alpha,
    target: Annotated[float, typer.Option(min=0.5, max=0.99, help="The power wanted.")] = 0.8,
    overhead: Annotated[
        float, typer.Option(min=0, max=1000, help="What a person costs before playing, in games.")
    ] = Plan.overhead,
    out: Annotated[Path, typer.Option(help="For the table, plot and text.")] = Path("power"),
) -> None:
    """How many people and games a study needs: a table, a plot and text for a preregistration."""
    if (effect is None) == (difference is None):
        raise PlyfitError("give the effect to look for: --effect 0.8, or else --difference")
    if design == "slope" and effect is None:
        raise PlyfitError("a slope has no --difference: give its correlation as --effect")
    size = effect or difference or 0
    if not math.isfinite(size) or size == 0:
        raise PlyfitError(f"the effect must be a number other than 0, not {size:g}")
    if design == "slope" and abs(size) >= 1:
        raise PlyfitError(f"a slope's effect is a correlation, so {size:g} is too large")
    if not pilot and (model or experiment):
        raise PlyfitError("--model and --experiment choose among the results of a --pilot")
    if any(math.isnan(each or 0) for each in (moves_a_game, correlation, alpha, target, overhead)):
        raise PlyfitError("an option is nan, which is no number")
    counts = _numbers("--people", people, FEWEST_PEOPLE, MOST_PEOPLE)
    lengths = _numbers("--games", games, 1, MOST_GAMES)
    known = (
        Pilot(pilot, model, experiment).precision(measure)
        if pilot
        else simulated_precision(measure)
    )
    known = replace(known, moves_a_game=moves_a_game or known.moves_a_game)
    plan = Plan(design, effect or size / known.sd, known, correlation, alpha, overhead)

    grid, needs = plan.grid(counts, lengths), plan.needs(lengths, target)
    print(fill(f"Power to detect {effect_of(plan)}. In brackets, the better buy from there.", 100))
    print(f"\n{_table(grid, needs, target)}\n")
    text = f"Even {MOST_PEOPLE:,} people would not give {target:.0%} power."
    if len(needs):
        best = needs.loc[needs["cost"].idxmin()]
        text = paragraph(plan, int(best["people"]), int(best["games"]), effect is None)
        print("The cheapest of these designs, for a preregistration:\n")
    print(fill(text, 100, break_on_hyphens=False))
    for name, content in (
        ("power.csv", grid.round(4).to_csv(index=False)),
        ("power.txt", text + "\n"),
    ):
        write_file(content, out / name)
    save_figure(power_figure(plan, counts, lengths, target), out / "power.png", out / "power.pdf")
    logger.info("\nWrote %s, .png, .pdf and .txt", out / "power.csv")


def _numbers(option: str, text: str, least: int, most: int) -> list[int]:
    words = text.replace(",", " ").replace(";", " ").split()
    if not 0 < len(words) <= MOST_VALUES or not all(
        word.isdecimal() and word[0] != "0" and least <= int(word) <= most for word in words
    ):
        raise PlyfitError(
            f"{option} takes up to {MOST_VALUES} whole numbers from {least} to {most}, "
            f"as in 20,40: not '{text}'"
        )
    return list(map(int, words))


def _table(grid: pd.DataFrame, needs: pd.DataFrame, target: float) -> str:
    cells = grid.assign(cell=grid["power"].map(percent) + " (" + grid["better_buy"] + ")")
    table = cells.pivot(index="people", columns="games", values="cell").rename("{} people".format)
    table.loc["Reliability"] = grid.groupby("games")["reliability"].first().map("{:.2f}".format)
    by_games = needs.set_index("games").map("{:,.0f}".format)
    table.loc[f"People for {target:.0%}"] = by_games["people"]
    table.loc["Their cost in games"] = by_games["cost"]
    table = table.rename(columns="{} games".format).rename_axis(index=None, columns=None)
    return table.fillna("-").to_string(col_space=14)
