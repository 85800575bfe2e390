"""A caption names a kind of mark only if its figure has one."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import LineCollection

from plyfit.models import get_model
from plyfit.report.captions import fit_figures, model_figures
from plyfit.report.finding_figures import finding_figures
from plyfit.stats.effects import run_comparisons
from plyfit.stats.settings import Comparison


def people(count=12, conditions="a"):
    rng = np.random.default_rng(0)
    person = np.repeat(np.arange(count), len(conditions))
    table = pd.DataFrame({"experiment": "", "participant": person.astype(str), "fold": 1})
    return table.assign(
        condition=list(conditions) * count,
        group=np.where(person % 2, "old", "young"),
        age=rng.uniform(8, 80, count)[person],
        test_nll=rng.normal(2, 0.1, len(person)),
    )


@pytest.mark.parametrize(
    ("terms", "conditions"),
    [
        *(("group", "a"), ("group", "ab"), ("age", "a"), ("condition", "ab")),
        *(("age + I(age^2)", "a"), ("poly(age, 2) + group", "a"), ("condition * age", "ab")),
    ],
)
def test_an_effects_key_matches_its_marks(terms, conditions):
    table = people(conditions=conditions).assign(model="main")
    asked = [Comparison(formula=f"test_nll ~ {terms}", model="main")]
    shown = next(finding_figures(asked, table, run_comparisons(table, asked, "holm")))
    figure, key = shown.figure, shown.caption
    lines = [line for axes in figure.axes for line in axes.lines]
    bends = [np.diff(line.get_ydata(), 2) for line in lines if line.get_marker() == "None"]
    thin = [
        each.get_segments()
        for axes in figure.axes
        for each in axes.collections
        if isinstance(each, LineCollection) and each.get_linewidth()[0] < 1
    ]
    drawn = {
        "thin line": any(map(len, thin)),
        "markers are the means": any(axes.containers for axes in figure.axes),
        "stated slope": any(np.allclose(each, 0) for each in bends),
        "least-squares": any(not np.allclose(each, 0) for each in bends),
    }
    assert {words: words in key for words in drawn} == drawn


def test_what_a_study_lacks_is_not_described():
    model = get_model("no_tree")
    table = people(1).assign(**model.start, model=model.name, chance_nll=3.0, accuracy=np.nan)
    traces = pd.concat([table.assign(searches=n, nll=3 / n) for n in (1, 2)])
    both = pd.concat([table, table.assign(model="rival")])
    boards = pd.DataFrame(columns=["rival"])
    figures = [
        *fit_figures(model, table, table, traces),
        *model_figures(both, model.name, boards, model.board),
    ]
    text = " ".join(each.caption for each in figures)
    assert len(figures) == 4
    for absent in ("Accuracy", "condition", "over folds", "flagged", "At most", "interval"):
        assert absent not in text
