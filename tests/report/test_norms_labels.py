"""`report.labels` in what is said of norms."""

import pandas as pd
import pytest

from plyfit.report.methods import methods_paragraphs
from plyfit.report.norms_page import norms_pages
from plyfit.report.page import render_report
from plyfit.report.questions import covariates, norm_group
from plyfit.results.labels import labelled

LABELS = {"age": "age at test (years)", "group": "<cohort>", "a.site": "clinic"}


def test_labels_reach_the_page_the_report_and_the_methods(study, pooled, placed):
    results = placed(pooled(study("planning_depth ~ age")))
    age = results.norms["covariates"].iloc[0].removeprefix("age ")
    with labelled(LABELS):
        _, page = next(norms_pages(results.norms, participants=results.participants))
        assert "those for whom &lt;cohort&gt; is old" in render_report(results, [])
        assert "for whom <cohort> is old" in " ".join(methods_paragraphs(results))
    assert f"&lt;cohort&gt; is old, adjusted to this person&#39;s age at test {age} years." in page


@pytest.mark.parametrize(
    ("describe", "stored", "shown"),
    [
        (
            covariates,
            "age 9, age bin 2, site a, b",
            "age at test 9 years, age bin 2, clinic a, b",
        ),
        (norm_group, "site is sex and age matched", "clinic is sex and age matched"),
        (norm_group, "age is 8 or 9 and site is a", "age at test is 8 or 9 years and clinic is a"),
        (norm_group, "", ""),
    ],
)
def test_columns_are_labelled_and_values_are_not(describe, stored, shown):
    row = pd.Series({describe.__name__: stored, "experiment": "a"})
    with labelled(LABELS):
        assert describe(row, ["age", "age bin", "site"]) == shown
