"""What a reader is told of intervals, pooled effects and unequal groups."""

import numpy as np
import pandas as pd
import pytest

from plyfit.data import UNIT
from plyfit.report.balance import imbalances
from plyfit.report.findings import findings
from plyfit.report.notices import too_little
from plyfit.results.comparisons import MODEL_COMPARISON
from plyfit.results.tables import KEY
from plyfit.stats.effects import run_comparisons
from plyfit.stats.settings import Comparison

NO_RIVALS = pd.DataFrame(columns=MODEL_COMPARISON)


@pytest.fixture
def people():
    table = pd.DataFrame({"experiment": "", "participant": [*"abcdef"], "condition": ""})
    table = table.assign(model="main", planning_depth=[1, 1.1, 1.2, 5, 5.1, 5.2], flags="")
    return table.assign(group=[*"xxxyyy"], age=[20, 60, 30, 50, 25, 70])


def effects_of(people, formula="planning_depth ~ group"):
    return run_comparisons(people, [Comparison(formula=formula, model="main")], "holm")


def intervals_of(people, quantity, mostly_prior):
    ends = {"median": np.arange(6.0), "low": np.arange(6.0) - 1, "high": np.arange(6.0) + 2}
    return people[KEY].assign(quantity=quantity, level=0.9, **ends, mostly_prior=mostly_prior)


def test_the_pooled_effect_leads_and_a_disagreement_is_told(people):
    plain = effects_of(people)
    pooled = effects_of(people.assign(planning_depth=[1, 5, 3, 2, 6, 4]))
    first, second, *_ = findings(people, plain, NO_RIVALS, pooled_effects=pooled)
    assert first == "There is no clear effect of group on planning depth."
    assert second.endswith("The test on best fits disagrees about group on planning depth.")
    assert "disagrees" not in findings(people, plain, NO_RIVALS, pooled_effects=plain)[1]


def test_best_fits_stand_in_for_what_cannot_be_pooled(people):
    plain = effects_of(people, "planning_depth + age ~ group")
    pooled = plain.copy()
    pooled.loc[0, ["term", "contrast", "p", "p_adjusted"]] = ["", "", np.nan, np.nan]
    first, _, third, *_ = findings(people, plain, NO_RIVALS, pooled_effects=pooled)
    assert first.startswith("Planning depth is 4.00 higher")
    assert "It cannot test group on planning depth: that is from best fits." in third


def test_what_the_moves_did_not_teach_is_told(people):
    notes = {"planning_depth": 1, "w_four": 3, "w_three": 2}
    intervals = pd.concat(
        [intervals_of(people, name, np.arange(6) < count) for name, count in notes.items()],
        ignore_index=True,
    )
    *_, width, untaught = findings(people, effects_of(people), NO_RIVALS, intervals)
    assert "the 90% interval of one participant's planning depth is typically 3.0 moves" in width
    assert "the prior about planning depth (for 1 of 6) or w_four (for 3 of 6):" in untaught


def played(people, counts, opponents):
    return people[UNIT].assign(opponent=opponents).loc[np.repeat(people.index, counts)]


@pytest.mark.parametrize(
    ("counts", "opponents", "told"),
    [
        ([60, 70, 200, 80, 90, 20], [None] * 6, []),
        (50, [*"fedcba"], []),
        (50, [f"computer {level}" for level in (1, 5, 9, 2, 6, 8)], []),
        (
            [60] * 3 + [240] * 3,
            "computer 1",
            ["The median number of moves is 60 where group is x, and 240 where it is y."],
        ),
        (
            50,
            [f"computer {level}" for level in (1, 2, 3, 9, 10, 11)],
            ["The computer's mean level is 2.0 where group is x, and 10.0 where it is y."],
        ),
        (
            50,
            [*"bca", *["computer easy"] * 3],
            [
                "The share of moves against computer easy is 0% where group is x, and 100% where "
                "it is y."
            ],
        ),
    ],
)
def test_groups_that_differ_in_moves_or_opponents(people, counts, opponents, told):
    assert imbalances(people, played(people, counts, opponents), effects_of(people)) == told


def test_few_people_and_few_moves_are_told(people):
    assert not list(too_little(played(people, 20, None)))
    (few_people, _), (few_moves, whose) = too_little(played(people[:3], [5, 80, 90], None))
    assert few_people == "There are only 3 participants."
    assert few_moves == "1 participant made fewer than 20 moves."
    assert whose.startswith("The best fit of a says")


def test_conditions_are_checked_unasked_and_a_number_by_its_halves(people):
    moves = played(people, people["age"], None)
    assert imbalances(people, moves, effects_of(people, "planning_depth ~ log(age)")) == [
        "The median number of moves is 25 where age is at most 40, and 60 where it is above 40."
    ]
    people = people.assign(condition=[*"121212"])
    (told,) = imbalances(people, played(people, people["age"], None), effects_of(people)[:0])
    assert "25 where condition is 1, and 60 where it is 2" in told
