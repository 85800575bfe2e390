"""What is said of one quantity's draws: its estimate, and how far the sampler can be trusted."""

import numpy as np

from plyfit.measures.intervals import median_and_ends
from plyfit.models.policy import Floats

LARGEST_R_HAT, FULL_DRAWS = 1.01, 500
"""Sampling goes on until every effect has this R-hat (Vehtari et al., 2021), up to a limit. Chains
that are asked for fewer draws cannot reach it, and are held to proportionally less."""
UNCONVERGED = 1.05
"""An effect with a larger R-hat gives no headline."""
_TAIL = (0.01, 0.16)


def interval(draws: Floats, level: float = 0.95) -> list[float]:
    """The median, and the ends of the central interval."""
    return np.quantile(draws, median_and_ends(level)).tolist()


def with_ends(name: str, draws: Floats, level: float = 0.95) -> dict[str, float]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), interval(draws, level), strict=True))


def p_of(draws: Floats) -> float:
    """Twice the share on the lesser side of 0. Too few draws lie in the outer hundredth to count
    that share, so there the tail goes on as a normal one."""
    from scipy.special import ndtr, ndtri

    ordered = np.sort(draws * (np.sign(np.median(draws)) or 1), axis=None)
    outer, inner = np.quantile(ordered, _TAIL)
    if outer <= 0:
        return min(2 * float(np.interp(0, ordered, np.linspace(0, 1, len(ordered)))), 1)
    scores = ndtri(_TAIL)
    return 2 * float(ndtr(scores[0] - outer * np.ptp(scores) / (inner - outer)))


def diagnostics(draws: Floats, chains: int) -> dict[str, float]:
    """Of draws that come chain after chain."""
    from arviz_stats.base import array_stats

    by_chain = draws.reshape(chains, -1)
    return {
        "r_hat": float(array_stats.rhat(by_chain)),
        "ess": float(array_stats.ess(by_chain)),
        "mc_error": float(array_stats.mcse(by_chain, method="median")),
    }


def summary_of(draws: Floats) -> dict[str, float]:
    """An effect's estimate, its 95% interval and its test."""
    ends = dict(zip(("estimate", "low", "high"), interval(draws), strict=True))
    return ends | {"se": float(draws.std()), "p": p_of(draws)}
