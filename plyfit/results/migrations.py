"""What earlier releases stored differently, and how it is read today."""

from typing import Any

import numpy as np
import pandas as pd

FORMER_FILES = (
    r"results/\.sources\.json",
    r"results/statistics/[^/]+/\.cache/.*",
    r"results/(moves|positions)/(\.snakemake_timestamp|[\w-]+\.[0-9a-f]{12}\.parquet)",
    r"results/artefacts/\d+/[^/]+/([\w-]+\.npz|truth\.parquet)",
    r"logs/(artefacts/\d+/.*|blunders|mediation|pooled_effects)\.(log|tsv)",
    r"\.snakemake/plyfit/(survey\.json|units/.*)",
)
"""What no rule makes any more. These files come from people, so a withdrawal deletes them."""


def arrays_from_version_1(arrays: dict[str, Any]) -> dict[str, Any]:
    """Its priors were independent, and the measures that had a further input shared one guide."""
    size, unknown = len(arrays["prior/names"]), np.array(np.nan)
    added = {"prior/correlation": np.eye(size), "ess": unknown, "pareto_k": unknown}
    guide = {name: array for name, array in arrays.items() if name.startswith("guide/")}
    for name, array in arrays.items():
        if name.startswith("measures/") and name.endswith("/centre") and len(array) > size:
            added |= {name.removesuffix("centre") + part: each for part, each in guide.items()}
    return arrays | added


def current_fit_settings(stored: dict[str, Any]) -> dict[str, Any]:
    """Configs and fits may have `separate_folds`. Folds are now always separate."""
    return {key: value for key, value in stored.items() if key != "separate_folds"}


def were_seeded_by_id(fits: pd.DataFrame) -> bool:
    """Whether plyfit made any of these fits with folds or draws that follow from an id."""
    known = fits.reindex(columns=["seed", "settings"]).dropna(subset="seed")
    return any('"folds_seeded_by":"moves"' not in str(each) for each in known["settings"])
