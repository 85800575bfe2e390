import io
import logging
import os
import random
import signal
from pathlib import Path
from typing import NamedTuple

import pytest

from plyfit.cli.app import main
from plyfit.games.board import squares_of
from plyfit.models import Positions

SHARES = 24


def pytest_addoption(parser):
    parser.addoption(
        "--share",
        type=int,
        metavar="N",
        help=f"Of the slow tests, run only share N modulo {SHARES}, and those marked every_share.",
    )


def pytest_collection_modifyitems(config, items):
    """Deal the slow tests in turn, so that each share gets its part of every file's."""
    if (share := config.getoption("share")) is None:
        return
    dealt = [
        item
        for item in sorted(items, key=lambda item: item.nodeid)
        if item.get_closest_marker("slow") and not item.get_closest_marker("every_share")
    ]
    others = set(dealt) - set(dealt[share % SHARES :: SHARES])
    config.hook.pytest_deselected(items=list(others))
    items[:] = [item for item in items if item not in others]


def pytest_configure():
    # A shell starts background jobs with Ctrl-C ignored, and some tests press it.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # Or each of the many processes that the tests start would compile plyfit again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(scope="session")
def reference_dir():
    """The folder of other people's data and reference outputs, which plyfit may not ship."""
    folder = os.environ.get("PLYFIT_REFERENCE_DIR")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs the reference data: set PLYFIT_REFERENCE_DIR to its folder")
    return Path(folder).resolve()


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """A likelihood is learnt once in a run of the tests, and never taken from the user's cache."""
    folder = tmp_path_factory.getbasetemp()
    shared = folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder
    with pytest.MonkeyPatch.context() as patch:
        for module in ("likelihood.recipe", "measures.standard"):
            patch.setattr(f"plyfit.{module}.user_cache_path", shared.joinpath)
        yield


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run `plyfit ARGUMENTS` in this process."""
    logger = logging.getLogger("plyfit")

    def run(*arguments, stdin=""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin.encode()), "utf-8"))
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        logger.handlers, logger.propagate = [], True
        return Outcome(stopped.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def random_positions():
    """Make unfinished positions from seeded random games on any board."""

    def make(board, count, seed=0, fewest=0):
        rng, found = random.Random(seed), []
        while len(found) < count:
            stones, wanted = [0, 0], rng.randrange(fewest, board.squares)
            for turn in range(wanted):
                moves = squares_of(board.legal_moves(stones[0] | stones[1]))
                own = stones[turn % 2]
                quiet = [move for move in moves if not board.winning_line(own | 1 << move)]
                if not quiet:
                    break
                stones[turn % 2] |= 1 << rng.choice(quiet)
            if (stones[0] | stones[1]).bit_count() >= fewest:
                found.append(stones)
        return Positions.from_bitboards(*zip(*found, strict=True))

    return make
