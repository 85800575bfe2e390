"""What a unit's surrogate stands for."""

from dataclasses import dataclass, replace

import numpy as np
import pytest

from plyfit.population.sampler import SurrogateCheck
from plyfit.population.surrogate import exact


@dataclass
class WrongFarOut:
    """Moves put x near 0, but the network promises 30 nats more beyond 6."""

    def log_probabilities(self, values):
        return np.where(values["x"] > 6, 30, -2 * values["x"] ** 2)[:, None]


def test_a_promise_far_outside_the_prior_is_not_believed(study_of):
    (own,) = study_of(np.zeros((1, 2)), 2 * np.eye(2), np.zeros((1, 2))).posteriors
    found = exact(replace(own, likelihood=WrongFarOut()), np.array([[0.5, 0], [2, 2], [7, 0]]))
    assert found[:2] == pytest.approx([-0.5, -8])
    assert found[2] < -15


@pytest.mark.parametrize(
    ("share", "error", "is_off"), [(0.5, 0.1, False), (0.5, 0.5, True), (0.001, 2.0, False)]
)
def test_an_error_counts_by_how_far_it_moves_the_chance_of_planning(share, error, is_off):
    both = np.ones((2, 100, 1))
    shares, errors = np.log([1 - share, share]), np.array([0, error])
    check = SurrogateCheck(both, both * shares[:, None, None], both * errors[:, None, None])
    assert (check.misfit > 1).item() == is_off
