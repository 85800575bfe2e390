"""What a reader is told of unequal groups, and of too little data."""

import numpy as np
import pandas as pd
import pytest

from plyfit.data import UNIT
from plyfit.formula import Variable
from plyfit.report.balance import imbalances, imbalances_along
from plyfit.report.notices import too_little


@pytest.fixture
def people():
    table = pd.DataFrame({"experiment": "", "participant": [*"abcdef"], "condition": ""})
    table = table.assign(model="main", planning_depth=[1, 1.1, 1.2, 5, 5.1, 5.2], flags="")
    return table.assign(group=[*"xxxyyy"], age=[20, 60, 30, 50, 25, 70])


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
    assert (
        list(imbalances_along(Variable("group"), people, played(people, counts, opponents))) == told
    )


def test_few_people_and_few_moves_are_told(people):
    assert not list(too_little(played(people, 20, None)))
    (few_people, _), (few_moves, whose) = too_little(played(people[:3], [5, 80, 90], None))
    assert few_people == "There are only 3 participants."
    assert few_moves == "1 participant made fewer than 20 moves."
    assert whose.startswith("The estimate of a says")


def test_conditions_are_checked_unasked_and_a_number_by_its_halves(people):
    moves = played(people, people["age"], None)
    assert list(imbalances_along(Variable("age", "log"), people, moves)) == [
        "The median number of moves is 25 where age is at most 40, and 60 where it is above 40."
    ]
    people = people.assign(condition=[*"121212"])
    (told,) = imbalances(people, played(people, people["age"], None))
    assert "25 where condition is 1, and 60 where it is 2" in told
