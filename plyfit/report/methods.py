"""The methods paragraph, written from what a run really did."""

from collections.abc import Iterator
from pathlib import Path

from plyfit.arena.elo import FEWEST_TIED
from plyfit.data.context import counted
from plyfit.measures.predictions import by_network
from plyfit.measures.ratings import numbered_levels
from plyfit.provenance import __version__
from plyfit.report.finished_study import Results
from plyfit.report.fit_methods import describe_fits, listed
from plyfit.report.posterior_methods import describe_pooling, describe_posteriors
from plyfit.report.question_methods import describe_questions
from plyfit.report.varying import describe_formulas, describe_times
from plyfit.stats.formatting import describe_tests

REFERENCES = {
    "Acerbi & Ma, 2017": (
        "Acerbi, L., & Ma, W. J. (2017). Practical Bayesian optimization for model fitting with "
        "Bayesian Adaptive Direct Search. Advances in Neural Information Processing Systems, 30, "
        "1834–1844."
    ),
    "Coulom's Bayeselo": "Coulom, R. Bayesian Elo rating (Bayeselo) [Computer software].",
    "de Leeuw et al., 2023": (
        "de Leeuw, J. R., Gilbert, R. A., & Luchterhandt, B. (2023). jsPsych: Enabling an "
        "open-source collaborative ecosystem of behavioral experiments. Journal of Open Source "
        "Software, 8(85), 5351. doi:10.21105/joss.05351"
    ),
    "Rigoux et al., 2014": (
        "Rigoux, L., Stephan, K. E., Friston, K. J., & Daunizeau, J. (2014). Bayesian model "
        "selection for group studies – revisited. NeuroImage, 84, 971–985. "
        "doi:10.1016/j.neuroimage.2013.08.065"
    ),
    "Seabold & Perktold, 2010": (
        "Seabold, S., & Perktold, J. (2010). Statsmodels: Econometric and statistical modeling "
        "with Python. Proceedings of the 9th Python in Science Conference."
    ),
    "Singh & Acerbi, 2024": (
        "Singh, G. S., & Acerbi, L. (2024). PyBADS: Fast and robust black-box optimization in "
        "Python. Journal of Open Source Software, 9(94), 5694. doi:10.21105/joss.05694"
    ),
    "Stephan et al., 2009": (
        "Stephan, K. E., Penny, W. D., Daunizeau, J., Moran, R. J., & Friston, K. J. (2009). "
        "Bayesian model selection for group studies. NeuroImage, 46(4), 1004–1017. "
        "doi:10.1016/j.neuroimage.2009.03.025"
    ),
    "van Opheusden, Acerbi & Ma, 2020": (
        "van Opheusden, B., Acerbi, L., & Ma, W. J. (2020). Unbiased and efficient log-likelihood"
        " estimation with inverse binomial sampling. PLOS Computational Biology, 16(12), "
        "e1008483. doi:10.1371/journal.pcbi.1008483"
    ),
    "van Opheusden et al., 2023": (
        "van Opheusden, B., Kuperwajs, I., Galbiati, G., Bnaya, Z., Li, Y., & Ma, W. J. (2023). "
        "Expertise increases planning depth in human gameplay. Nature, 618, 1000–1005. "
        "doi:10.1038/s41586-023-06124-2"
    ),
}

CORRECTIONS = {
    "holm": "corrected by Holm's method",
    "bonferroni": "corrected by Bonferroni's method",
    "fdr_bh": "corrected for the false discovery rate (Benjamini and Hochberg)",
    "none": "not corrected for multiple tests",
}


def methods_paragraph(results: Results) -> str:
    """One paragraph, with citations that `references` spells out."""
    parts = (
        _procedure,
        _data,
        _models,
        describe_fits,
        _measures,
        describe_posteriors,
        _tests,
        describe_pooling,
        describe_questions,
    )
    return " ".join(sentence for part in parts for sentence in part(results))


def references(text: str) -> list[str]:
    """The works that `text` cites."""
    return [full for citation, full in REFERENCES.items() if citation in text]


def methods_page(results: Results) -> str:
    """The paragraph and its references as plain text, unwrapped, to paste into a manuscript."""
    paragraph = methods_paragraph(results)
    return "\n\n".join(["Methods", paragraph, "References", *references(paragraph)]) + "\n"


def _procedure(results: Results) -> Iterator[str]:
    yield from results.setup.procedures


def _data(results: Results) -> Iterator[str]:
    board, moves, rules = results.board, results.moves, results.setup.data.exclude
    who = counted(
        results.people, "simulated participant" if results.is_simulated else "participant"
    )
    counts = {name: moves[name].nunique() for name in ("experiment", "condition")}
    design = [counted(count, name) for name, count in counts.items() if count > 1]
    yield (
        f"We analysed {counted(len(moves), 'move')} by {who}"
        + (f" in {listed(design)}" if design else "")
        + f", who played {board.k}-in-a-row on a board of {board.columns} columns and "
        f"{board.rows} rows{' with gravity' if board.gravity else ''}."
    )
    wording = {
        "practice": "practice games",
        "pilot run": "pilot runs",
        "illegal move": "illegal moves",
        "excluded id": "ids on an exclusion list",
        "repeat participant": "runs of people who took part more than once",
        "not in the sheet": "people who were not in the participant sheet",
        "opening move": f"moves before move {rules.opening_moves + 1} of a game",
        "too fast": f"moves faster than {rules.min_response_time or 0:g} s",
        "too slow": f"moves slower than {rules.max_response_time or 0:g} s",
        "too few games": f"data sets of fewer than {counted(rules.min_games, 'game')}",
        "too few moves": f"data sets of fewer than {counted(rules.min_moves, 'move')}",
    }
    totals = results.exclusions.groupby("reason", sort=False)["moves"].sum()
    if parts := [
        f"{wording.get(why, why)} ({counted(n, 'move')})" for why, n in totals.items() if n
    ]:
        gone = results.people_left_out
        whole = f", which removed {counted(gone, 'participant')} altogether" if gone else ""
        yield f"Beforehand we left out {listed(parts)}{whole}."


def _models(results: Results) -> Iterator[str]:
    described = [
        f"{model.name} ({counted(len(model.names), 'parameter')})" for model in results.models
    ]
    yield (
        f"Moves were modelled with plyfit {__version__} (seed {results.seed}), which implements "
        "the heuristic-search model of planning and its variants (van Opheusden et al., 2023), "
        f"using the model{'s' * (len(described) > 1)} {listed(described)}."
    )
    for model in results.models:
        if model.rules:
            yield (
                f"In {model.name}, the search also followed our own rules "
                f"({listed(list(model.rules.arguments))}, in {Path(model.rules.path).name})."
            )
    yield from describe_formulas(results.models)
    yield from describe_times(results.models, results.moves)


def _measures(results: Results) -> Iterator[str]:
    settings, reference = results.setup.statistics, results.reference
    if results.has_folds:
        yield "Parameters, and the measures derived from them, were averaged over folds."
    origin = {
        "paper": "human-vs-human games (van Opheusden et al., 2023)",
        "simulated": "games that the main model played against itself",
    }.get(reference.attrs["origin"], "a reference set")
    if results.has("planning_depth"):
        yield (
            "Planning depth is the length of the principal variation beyond its first move, "
            f"averaged over {counted(settings.depth_samples, 'simulation')} "
            f"{'for each fold ' * results.has_folds}of "
            f"{counted(len(reference[:: settings.depth_every]), 'position')} from {origin}, the "
            "same for all participants."
        )
    if results.has("heuristic_quality") or results.has("heuristic_quality_fixed_scale"):
        yield (
            "Heuristic quality is the correlation between the model's squashed heuristic value and "
            f"the {reference.attrs['values']} game value of "
            f"{counted(reference['value'].count(), 'reference position')}."
        )
    if results.has("accuracy"):
        predicted = results.participants.dropna(subset="accuracy")["model"]
        is_learnt = by_network(results.fits[results.fits["model"].isin(predicted)])
        ways = ["by the learnt likelihood"] * bool(is_learnt.any())
        ways += [f"in {counted(settings.samples, 'simulation')}"] * (not is_learnt.all())
        yield (
            f"Accuracy is how often the model's likeliest move {', or else '.join(ways)}, with "
            "held-out parameters, was the participant's."
        )
    if results.has("response_time_r"):
        yield (
            "Response times were rank-correlated with the iterations of a search that also stops "
            f"once its best move has stood for {counted(settings.early_stop, 'iteration')}."
        )
    if results.has("blunder_rate"):
        solved = results.participants["solved_share"].mean()
        yield (
            "The blunder rate is the share of moves that gave away a win or a draw, among those "
            f"that an exact solver settled ({solved:.0%} of a participant's moves on average)."
        )
    if results.has("elo"):
        anchored = " and anchored to known ratings" * bool((results.ratings["elo_se"] == 0).any())
        yield (
            "Playing strength was rated from the games' outcomes by the model of Coulom's "
            f"Bayeselo, with each computer level as a player{anchored}."
        )
        estimated = results.ratings.loc[results.ratings["elo_se"] > 0, "participant"]
        if len(numbered_levels(estimated)) >= FEWEST_TIED:
            yield "A random-walk prior tied the ratings of neighbouring levels together."


def _tests(results: Results) -> Iterator[str]:
    if len(results.model_comparison) > 1:
        yield (
            f"Models were compared with {results.models[0].name} by paired t tests on each "
            f"participant's held-out loss, {CORRECTIONS['holm']}."
        )
    tested = results.comparisons.dropna(subset="p")
    if tested.empty:
        return
    yield from describe_tests(results.comparisons, results.moves["experiment"].nunique())
    correction = f" and were {CORRECTIONS[results.setup.statistics.correction]}" * (len(tested) > 1)
    yield f"P values are two-sided{correction} ({counted(len(tested), 'test')})."
