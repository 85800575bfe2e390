"""Posteriors as ArviZ reads them."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from plyfit.errors import PlyfitError
from plyfit.fitting.posterior import Posterior
from plyfit.population.draws import quantities_of


def to_arviz(posteriors: Iterable[Posterior | str | Path]) -> Any:
    """One model's posteriors, or their files, as a DataTree for ArviZ.

    In the groups `posterior` and `prior`, each parameter and measure has the dimensions `chain`,
    `draw` and `unit`. The group `log_likelihood` has every unit's unforced moves in turn, along
    `move`, for `loo` and `compare`. The draws stand as one chain, so R-hat does not apply.
    """
    try:
        from arviz_base import from_dict
    except ImportError:
        raise PlyfitError("this needs ArviZ: pip install 'plyfit[arviz]'") from None
    own = [each if isinstance(each, Posterior) else Posterior.load(each) for each in posteriors]
    labels = [" / ".join(filter(None, each.key[:-1])) for each in own]
    if not own:
        raise PlyfitError("there are no posteriors to export")
    if len({(each.key[-1], each.points.shape) for each in own}) > 1 or len({*labels}) < len(own):
        raise PlyfitError(
            "give one posterior for each unit, all of one model and with as many draws. A study's "
            "folder also keeps those of earlier settings"
        )
    names = quantities_of(own)
    from_the_prior = np.random.default_rng(0).standard_normal(own[0].points.shape)
    groups = {
        group: {name: np.stack([table[name] for table in tables], axis=1)[None] for name in names}
        for group, points in (("posterior", None), ("prior", from_the_prior))
        for tables in [[each.values(points) for each in own]]
    }
    coords: dict[str, Any] = {"unit": labels}
    # A forced move says nothing, and ArviZ cannot leave out one whose likelihood never varies.
    free = [np.flatnonzero(each.likelihood.choices > 1) for each in own if each.likelihood]
    if len(free) == len(own):
        units = list(zip(labels, own, free, strict=True))
        moves = np.hstack([each.log_probabilities(each.points)[:, rows] for _, each, rows in units])
        groups["log_likelihood"] = {"moves": moves[None]}
        coords["move"] = [f"{label} / {row}" for label, _, rows in units for row in rows]
    dims = {"moves": ["move"], **{name: ["unit"] for name in names}}
    return from_dict(groups, coords=coords, dims=dims)
