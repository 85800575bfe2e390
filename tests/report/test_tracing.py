"""Every number in the findings and the methods is a result table's or a setting's.

Each text may use only the values that are listed for it, and these change with the seed.
"""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from plyfit.population import model
from plyfit.provenance import __version__
from plyfit.report.adequacy import adequacy
from plyfit.report.findings import findings
from plyfit.report.methods import REFERENCES, methods_paragraphs
from plyfit.report.norms_page import norms_pages
from plyfit.results.population import REPEATS

FORMULAS = ("planning_depth + score ~ group + age", "planning_depth ~ poly(age, 2) + site")
OF_AN_EFFECT = [
    *("estimate", "low", "high", "p_adjusted", "omnibus_p_adjusted", "people", "negligible"),
    "share_negligible",
]
NOT_RESULTS = [*REFERENCES, *REPEATS.values(), *FORMULAS, __version__, "95% interval"]


def untraced(text, *sources):
    """The numbers of `text` that no value of `sources` rounds to."""
    values = abs(np.concatenate([np.ravel(each).astype(float) for each in sources]))
    for name in NOT_RESULTS:
        text = text.replace(name, "")
    missing = []
    for whole, bound, digits, percent in re.findall(r"((< )?([\d,]*\.?\d+)(%?))", text):
        shown, own = float(digits.replace(",", "")), values * (100 if percent else 1)
        places = len(digits.partition(".")[2])
        slack = 0.5001 * 10.0**-places
        if not (own < shown if bound else abs(own - shown) <= slack).any():
            missing.append(whole)
    return missing


@pytest.fixture(scope="module", params=[1, 2])
def results(request, study, pooled, placed):
    made = study(*FORMULAS, seed=request.param, folds=3 * (request.param - 1))
    made = pooled(made, negligible=0.37 * request.param, share_negligible=0.41 * request.param)
    made = placed(made, unusual=2 + request.param)
    effect = made.pooled_effects.iloc[1]
    paths = pd.DataFrame(
        {
            "path": ["indirect"] * 3 + ["total"],
            "mediator": ["lapse_rate", "w_four", *["lapse_rate + w_four"] * 2],
            **{end: effect[end] * np.array([3, 4, 7, 11]) for end in ("estimate", "low", "high")},
        }
    )
    about = {"mediation": 1, "cause": "age", "outcome": "elo", "contrast": "per unit of age"}
    return replace(
        made,
        rivals=made.pooled_effects[:2].assign(
            outcome="lapse_rate", estimate=lambda t: t["estimate"] * 1.1
        ),
        mediation=paths.assign(
            **about,
            experiment="",
            design="between",
            adjusted_for="",
            p=0.01,
            obstacle="",
            fails="",
            r_hat=1.0,
        ),
    )


def test_each_number_of_a_finding_is_in_its_own_rows(results):
    *effects, mediation, depth, sessions = findings(replace(results, norms=results.norms[:0]))
    asked = results.pooled_effects.groupby(["comparison", "outcome", "term"], sort=False)
    assert len(effects) == len(asked) == 6
    for finding, ((_, _, term), rows) in zip(effects, asked, strict=True):
        curve = results.curves[["value", "mean"]] if "poly" in term else []
        assert not untraced(finding.sentence, rows[OF_AN_EFFECT], curve)
        assert untraced(finding.sentence, results.comparisons[["estimate", "low", "high"]], [23])
        assert not untraced(" ".join(finding.trust), rows[OF_AN_EFFECT], [2])
        rivals = results.rivals[results.rivals["term"] == term]
        assert not untraced(" ".join(finding.rivals), rivals[OF_AN_EFFECT])
    assert any(each.rivals for each in effects)
    assert not untraced(mediation.sentence, results.mediation[["estimate", "low", "high"]])
    assert not untraced(depth.sentence, results.population[["mean", "low", "high", "level"]])
    width = results.intervals.eval("high - low").median()
    assert not untraced(" ".join(depth.trust), [width, 0.9, 2, 5, 23])
    assert not untraced(
        sessions.sentence, results.sessions[["stability", "low", "high", "reliability"]]
    )


def test_the_finding_on_norms_counts_rows_of_their_table(results):
    (said,) = (each.sentence for each in findings(results) if "norms" in each.sentence)
    unusual = len(results.norms.query("percentile_high < 5 or percentile_low > 95"))
    assert re.findall(r"\d+", said) == [*map(str, (5, 95, unusual, len(results.norms)))]


def test_each_number_of_a_page_of_norms_is_in_the_persons_row(results):
    rows = results.norms.iloc[[0, -1]]
    ages = results.participants.loc[rows.index, "age"]
    texts = [
        re.sub(r"(?s)<(style|svg).*?</\1>|<[^>]*>|&#\d+;", " ", page)
        for _, page in norms_pages(rows)
    ]
    for place, text in enumerate(texts):
        numbers = rows.select_dtypes("number").assign(age=ages)
        assert not untraced(text, numbers.iloc[place], [5, 95])
        assert untraced(text, numbers.iloc[1 - place], [5, 95])


def test_each_number_on_the_fit_is_a_mean_or_a_count_of_a_table(results):
    losses = results.participants[["test_nll", "chance_nll"]]
    losses = losses if results.has_folds else results.model_fit[["loo_nll", "chance_nll"]]
    missed = results.predictive_checks.loc[0, ["observed", "predicted"]]  # by 100%
    counts = results.model_fit[["moves", "high_pareto_k"]].sum()
    assert not untraced(
        " ".join(adequacy(results)), losses.mean(), counts, [23, 7, 10, 0.9], missed, [1]
    )


def test_each_number_of_the_methods_is_a_setting_or_a_count(results):
    setup, board = results.setup, results.board
    known = [
        [len(results.moves), 23, results.seed, board.k, board.columns, board.rows],
        [len(results.models[0].names), setup.posterior.draws, setup.posterior.level],
        [setup.fit.folds] * results.has_folds,
        [len(results.reference), len(results.predictive_checks), len(results.pooled_effects)],
        results.sampling.select_dtypes("number"),
        results.pooled_effects[["r_hat", "ess"]],
        *(getattr(model, name) for name in dir(model) if re.search("_SD|_PRIOR|LKJ", name)),
    ]
    text = " ".join(methods_paragraphs(results))
    assert not untraced(text, *known)
    assert untraced(text.replace("700 draws", "701 draws"), *known) == ["701"]
