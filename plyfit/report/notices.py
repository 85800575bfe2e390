"""What a reader must know before trusting the report."""

from collections.abc import Iterator

import pandas as pd

from plyfit.data import UNIT
from plyfit.data.context import counted, some_of
from plyfit.data.summary import count_people, grave_notices
from plyfit.likelihood.recipe import LARGEST_KL
from plyfit.measures.flags import fit_flags, pressing_units
from plyfit.measures.standard import standard_positions
from plyfit.models.times import TIME_PRIOR
from plyfit.report.balance import imbalances
from plyfit.report.finished_study import Results
from plyfit.results.labels import label_of
from plyfit.results.measures import LONGEST_LINE, PLAY
from plyfit.results.tables import KEY, kind_of_unit
from plyfit.stats.formatting import listed

FEW_PEOPLE, FEW_MOVES = 5, 20
MANY_AT_A_BOUND, MANY_DIVERGENCES = 0.2, 0.01
_SHAPE_THE_TREE = ("stopping_prob", "pruning_threshold", "branching", "depth")


def about_the_data(is_simulated: bool, is_rough: bool) -> Iterator[tuple[str, str]]:
    """The cautions that every page carries."""
    if is_simulated:
        yield "These data are simulated.", "No participant is a real person."
    if is_rough:
        yield (
            "These fits are not for publication.",
            "The demo preset makes short, rough fits. Set fit.preset to fast for real ones.",
        )


def too_little(moves: pd.DataFrame) -> Iterator[tuple[str, str]]:
    """Estimates and their means look as exact from a few moves or people as from many."""
    if (people := count_people(moves)) < FEW_PEOPLE:
        yield (
            f"There {'is' if people == 1 else 'are'} only {counted(people, 'participant')}.",
            "Means, correlations and tests over so few say little about anyone else.",
        )
    counts = moves.groupby(UNIT).size()
    if few := counts[counts < FEW_MOVES].index.get_level_values("participant").unique().tolist():
        where = " in a condition" * (moves["condition"].nunique() > 1)
        yield (
            f"{counted(len(few), kind_of_unit(moves))} made fewer than {FEW_MOVES} moves{where}.",
            f"The estimate of {some_of(few)} says little more than the prior: go by the intervals.",
        )


def cautions(results: Results) -> Iterator[tuple[str, str]]:
    """Reasons not to take the results at face value, each as a headline and its explanation."""
    yield from about_the_data(results.is_simulated, results.is_rough)
    if models := sorted(results.unconverged):
        yield (
            "The chains of the study's sampler disagree.",
            f"Do not rely on the pooled results of {listed(models)}. Raise posterior.draws.",
        )
    if results.setup.data.as_population:
        yield (
            "Everyone is fitted as one player.",
            "The estimates are not those of any person, nor the mean of people's own. Their "
            "intervals take the moves as independent, and so are too narrow if people differ.",
        )
    yield from too_little(results.moves)
    for notice in grave_notices(results.setup.notices, results.people):
        yield "The data may be misread.", f"{notice}."
    if problem := results.reference.attrs.get("problem"):
        yield "The paper's positions could not be used.", problem
    if unequal := imbalances(results.participants, results.moves):
        yield (
            "Conditions differ in moves or opponents, which can pass for an effect.",
            " ".join(unequal),
        )
    divergences, draws = results.sampling[["divergences", "draws"]].sum()
    if divergences > MANY_DIVERGENCES * draws:
        yield (
            f"The study's sampler diverged in {divergences:,} of {draws:,} draws.",
            "The pooled results may be biased.",
        )
    for model in results.models:
        if model.has_times and all(each.parameter not in TIME_PRIOR for each in model.effects):
            yield (
                f"Model {model.name} puts all differences in time down to the search.",
                "Real people's times also follow the move number, and such a model then finds "
                "shorter searches than their moves show. Take planning depth from a model without "
                "times: see docs/hypotheses.md.",
            )
    yield from _about_the_likelihood(results.fits)
    yield from _pressed_bounds(results)
    rows = results.intervals
    if unsettled := len(rows[rows["settled"].eq(False)].drop_duplicates(KEY)):
        yield (
            f"{counted(unsettled, 'posterior')} did not settle.",
            "Those intervals may be wrong: intervals.csv marks them. Raise posterior.effort.",
        )


def _about_the_likelihood(fits: pd.DataFrame) -> Iterator[tuple[str, str]]:
    own = fits.reindex(columns=[*KEY, "likelihood_kl", "network_disagrees"])
    if len(rough := own.loc[own["likelihood_kl"] > LARGEST_KL, "model"].unique()):
        yield (
            f"The learnt likelihood of {listed(rough)} is rough.",
            "Its estimates and intervals may be off. Raise fit.learning_effort.",
        )
    if len(units := own[own["network_disagrees"].eq(True)].drop_duplicates(KEY)):
        cases = [f"{who} in {model}" for who, model in units[["participant", "model"]].to_numpy()]
        yield (
            f"The engine contradicts the learnt likelihood in {counted(len(units), 'case')}.",
            f"Do not rely on the estimates and intervals of participant {some_of(cases)}. "
            "Their losses are right. The preset bads fits by simulation alone.",
        )


def _pressed_bounds(results: Results) -> Iterator[tuple[str, str]]:
    """Where many people press on a bound, the bound helps to decide the study's numbers."""
    first, others = results.models[0].name, []
    for model, own in results.fits.groupby("model", sort=False):
        units, counts = len(own.drop_duplicates(UNIT)), pressing_units(own)
        many = counts[counts > max(MANY_AT_A_BOUND * units, 1)]
        if model != first:
            others += [model] * bool(len(many))
            continue
        for name, count in many.items():
            also = ", and so do planning depth and iterations" * (name in _SHAPE_THE_TREE)
            yield (
                f"In model {model}, {count} of {units} fitted units press on a bound of "
                f"{label_of(name).name}.",
                f"Their values of it depend on that bound{also}. To see how far, widen that "
                f"of {name} under fit.bounds.",
            )
    if others:
        yield (
            f"In {listed(others)}, many fitted units press on a bound.",
            "Their values then depend on it. The tables under Fitted models say which.",
        )


def omissions(results: Results) -> Iterator[str]:
    """What is left out of the report, or deserves a look."""
    setup, participants = results.setup, results.participants
    if excluded := results.exclusions["moves"].sum():
        gone = results.people_left_out
        whole = f", among them all moves of {counted(gone, 'participant')}" if gone else ""
        yield f"Exclusions removed {counted(excluded, 'move')}{whole}: see Data."
    if flagged := (fit_flags(results.fits) != "").sum():
        yield f"Flags were raised by {flagged} of {len(results.fits)} fits: see Diagnostics."
    if setup.given_models:
        yield f"The fits of {listed(setup.given_models)} were given, not made in this run."
    units = len(results.moves.drop_duplicates(UNIT))
    for model, count in participants["model"].value_counts(sort=False).items():
        if count < units:
            yield f"Model {model} has fits for only {count} of {units} participants and conditions."
    if unsimulated := [
        name for name in setup.models if name not in (setup.statistics.models or setup.models)
    ]:
        yield f"Only losses and parameters are given for {listed(unsimulated)} (statistics.models)."
    if bare := [m.name for m in results.models if m.name not in results.posterior_models]:
        yield (
            f"There are no intervals or pooled effects for {listed(bare)}: the posterior section "
            "of the config gives them to fitted models."
        )
    yield from _missing_measures(results)
    for name in participants.columns:
        if name.startswith("sheet_") and (own := name.removeprefix("sheet_")) in participants:
            yield f"The sheet's column {own} is called {name}, since plyfit has its own {own}."
    for name in participants.loc[:, :"flags"]:
        if (own := name.removeprefix("posterior_")) != name and own in participants:
            yield f"plyfit's column {own} is called {name}, since the sheet has its own {own}."
    if results.effects["pooled"].any() and results.artefacts.empty:
        yield (
            "The effects were not checked for artefacts. To do so, list artefacts under "
            "statistics.report_checks."
        )
    if not set(setup.statistics.report_checks) - {"artefacts"}:
        yield (
            "Parameter recovery, reliability and model recovery are not shown. To add them, list "
            "them under statistics.report_checks."
        )


def _missing_measures(results: Results) -> Iterator[str]:
    reference, ratings = results.reference, results.ratings
    if (origin := reference.attrs["origin"]) != "paper":
        where = "simulated positions" if origin == "simulated" else f"the positions of {origin}"
        yield (
            f"Planning depth is measured on {where}, not the paper's, so it does not compare "
            "with published depths."
        )
    if results.has("planning_depth"):
        lines = standard_positions(results.board)["line"]
        for name, is_there in zip(PLAY, (lines == 0, lines > 0), strict=True):
            if not is_there.any():
                yield (
                    f"{label_of(name).subject} is left out: on this board, the solver found no "
                    "standard positions for it."
                )
        if 0 < (most := lines[lines > 0].nunique()) < LONGEST_LINE:
            yield f"This board's traps are short, so perfect play has a foresight of only {most}."
    if not reference["value"].count():
        yield (
            "Heuristic quality is left out: it needs the game values of the positions, which the "
            "paper's positions or statistics.exact_values supply."
        )
    elif unsolved := reference["value"].isna().sum():
        yield (
            f"Heuristic quality leaves out {unsolved} of {len(reference)} positions, which "
            "solver.max_nodes did not settle."
        )
    if not results.has_folds:
        yield (
            "Held-out losses, accuracy and the comparison of models are left "
            "out: they need cross-validation."
        )
    elif not results.has("accuracy"):
        yield "Accuracy and summary statistics are left out: no fit matches a fold of the moves."
    elif not results.has("response_time_r"):
        timed = results.moves["response_time"].count()
        why = "no model's search varies with the position" if timed else "the data have none"
        yield f"Response times are not predicted: {why}."
    if results.setup.data.as_population:
        yield "Elo ratings and the model of the study are left out: they need people fitted apart."
    elif ratings.empty:
        yield "Elo ratings are left out: the data do not give games with opponents and outcomes."
    elif (pools := ratings["elo_pool"].nunique()) > 1:
        yield f"The players form {pools} pools that never met. Elo compares only within a pool."
    if results.setup.statistics.elo_anchors and not (ratings["elo_se"] == 0).any():
        yield (
            "Elo ratings are not anchored: statistics.elo_anchors names none of the players. "
            "A computer's name has the form 'computer 3'."
        )
