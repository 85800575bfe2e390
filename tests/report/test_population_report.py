"""A report of everyone as one player says nothing of people's own fits."""

from dataclasses import replace

import pandas as pd
import pytest

from plyfit.analysis import participant_table
from plyfit.data import UNIT, DataSettings
from plyfit.data.populations import as_populations
from plyfit.fitting import FitSettings, assign_folds
from plyfit.report import tables
from plyfit.report.methods import methods_page
from plyfit.report.notices import omissions
from plyfit.report.page import findings_page
from plyfit.results.tables import EVERYONE


def test_what_is_said_of_a_population(study):
    apart, fit = study(conditions="ab"), FitSettings(folds=3)
    moves = assign_folds(as_populations(apart.moves), fit, apart.seed)
    fits = apart.fits[apart.fits["participant"] == "pa"].assign(participant=EVERYONE)
    units = moves[UNIT].drop_duplicates()
    depths = [units.assign(planning_depth=[2.5, 4.0])]
    results = replace(
        apart,
        setup=replace(apart.setup, data=DataSettings(as_population=True), fit=fit),
        moves=moves,
        fits=fits,
        exclusions=pd.DataFrame([["", "pa", "a", "practice", 3]], columns=list(apart.exclusions)),
        participants=participant_table(fits, moves, units.assign(flags=""), apart.models, depths),
    )
    findings, methods = findings_page(results), methods_page(results)
    assert "moves in condition a and 4 moves in condition b, for everyone as one" in findings
    assert "Everyone is fitted as one player." in findings and "participant" not in findings
    assert "966 moves by 23 participants" in methods and "altogether" not in methods
    assert "All participants of an experiment and condition were modelled as a single" in methods
    assert "3-fold cross-validation (participants dealt at random)" in methods
    assert tables.data(results).rows[0][:4] == ["a", "23", "483", "21"]


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ([0, 1, 2], "perfect play has a foresight of only 2"),
        ([0], "Foresight is left out: on this board"),
        ([1], "Best-move rate is left out: on this board"),
    ],
)
def test_what_a_board_lacks_is_told(study, monkeypatch, lines, said):
    results = study()
    assert "board" not in " ".join(omissions(results))
    monkeypatch.setattr("plyfit.report.notices.standard_positions", lambda _: table)
    table = pd.DataFrame({"line": lines})
    assert said in " ".join(omissions(results))
