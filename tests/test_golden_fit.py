"""The numbers of a fit change only with FIT_VERSION, since studies keep fits under that name.

After raising FIT_VERSION, `python tests/test_golden_fit.py` records the new version's numbers.
Posteriors are kept under the same version.
"""

import json
from pathlib import Path

import pytest

from plyfit.data import read_moves
from plyfit.fitting import FitSettings, PosteriorSettings, fit_moves, fit_posterior
from plyfit.measures.intervals import with_measures
from plyfit.players import find_model
from plyfit.provenance import FIT_VERSION

GOLDEN = Path(__file__).with_name("golden")
RECORD = GOLDEN / f"fits_{FIT_VERSION}.json"
ADVICE = "has changed: undo that, or raise FIT_VERSION"
MAIN = find_model("main")
# Fits without the network, which every processor makes alike.
EXACT = {
    "scored": ("main", {"frozen": MAIN.start, "folds_by": "game"}),
    "bads": ("no_tree", {"preset": "bads", "effort": 0.03}),
}


def exact_numbers(case):
    name, given = EXACT[case]
    moves, model = read_moves(GOLDEN / "moves.csv"), find_model(name)
    fits = fit_moves(moves, model, FitSettings(folds=2, **given), seed=3, folds=[1]).fits
    return fits[[*model.names, "train_nll", "test_nll", "test_se"]].iloc[0].to_dict()


def sampled_numbers():
    """The quartiles of each parameter and measure, then its value in each fold."""
    moves, precise = read_moves(GOLDEN / "moves.csv"), PosteriorSettings(effort=8, draws=4000)
    reference = moves.assign(value=moves["square"] % 3 - 1)
    posterior = fit_posterior(moves, MAIN, None, precise, 3)
    values = with_measures(posterior, MAIN, reference, seed=3, effort=4).values()
    folds = fit_moves(moves, MAIN, FitSettings(folds=2, preset="thorough"), 3).fits[MAIN.names]
    return {
        name: [*column.quantile([0.25, 0.5, 0.75]), *folds.get(name, [])]
        for name, column in values.items()
    }


def ingredients():
    prior = FitSettings().space(MAIN).prior
    return {
        "weights": FitSettings().recipe(MAIN).likelihood().digest,
        "prior": prior.values(prior.mixing).round(5).tolist(),
    }


def recorded(name):
    return json.loads(RECORD.read_text())[name]


@pytest.mark.parametrize("case", ["scored", pytest.param("bads", marks=pytest.mark.slow)])
def test_fits_by_the_engine_have_the_numbers_of_their_version(case):
    assert exact_numbers(case) == pytest.approx(recorded(case), rel=1e-6), f"a fit {ADVICE}"


def test_the_network_and_the_prior_are_those_of_their_version():
    assert ingredients() == recorded("ingredients"), f"one of them {ADVICE}"


def test_posteriors_have_the_numbers_of_their_version_within_their_noise():
    """Another processor rounds the network's sums differently, and so takes other draws."""
    found = sampled_numbers()
    assert list(found) == list(recorded("sampled"))
    for name, numbers in recorded("sampled").items():
        noise = 0.2 * (numbers[2] - numbers[0])
        assert found[name] == pytest.approx(numbers, abs=noise), f"{name} {ADVICE}"


if __name__ == "__main__" and not RECORD.exists():  # a version's numbers are never replaced
    made = {case: exact_numbers(case) for case in EXACT}
    made |= {"ingredients": ingredients(), "sampled": sampled_numbers()}
    RECORD.write_text(json.dumps(made, indent=1) + "\n")
