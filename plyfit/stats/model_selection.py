"""Which model is the most common, if people may differ in their model.

This is the variational random-effects selection of Stephan et al. (2009), with the protection of
Rigoux et al. (2014). A person's log evidence is the log-likelihood of their held-out moves.
"""

import numpy as np
import pandas as pd

from plyfit.data import UNIT
from plyfit.models.policy import Floats
from plyfit.results.comparisons import MODEL_SELECTION
from plyfit.results.tables import PERSON
from plyfit.stats.numbers import as_people

_MOST_STEPS, _POINTS = 100_000, 20_000


def select_models(fits: pd.DataFrame) -> pd.DataFrame:
    """A row a model, the most common first. Empty unless two models share held-out moves.

    Only folds whose size and loss are known for every model count, and a person's are summed.
    """
    folds = fits.reindex(columns=[*UNIT, "fold", "model", "test_nll", "n_test"])
    folds = folds.assign(evidence=-folds["test_nll"] * folds["n_test"].astype(float))
    by_fold = folds.dropna(subset=["fold", "evidence"]).pivot_table(
        "evidence", [*UNIT, "fold"], "model"
    )
    shared = as_people(by_fold.dropna().index.to_frame())
    if shared.empty or by_fold.shape[1] < 2:
        return pd.DataFrame(columns=MODEL_SELECTION)
    evidence = by_fold.dropna().groupby([shared[name] for name in PERSON]).sum()
    table = random_effects(evidence.to_numpy()).assign(model=by_fold.columns, people=len(evidence))
    return table[MODEL_SELECTION].sort_values("frequency", ascending=False, ignore_index=True)


def random_effects(evidence: Floats) -> pd.DataFrame:
    """A row for each column of log `evidence` (people × models), under a flat prior."""
    from scipy.special import digamma, entr, expit, gammaln, logsumexp, softmax

    people, models = evidence.shape
    evidence = evidence - evidence.max(axis=1, keepdims=True)
    counts = np.ones(models)
    for _ in range(_MOST_STEPS):
        whose = softmax(evidence + digamma(counts), axis=1)
        before, counts = counts, 1 + whose.sum(axis=0)
        if abs(counts - before).max() < 1e-9:
            break
    # The log evidence that frequencies differ (its variational bound), and that they are equal.
    differ = (whose * evidence + entr(whose)).sum()
    differ += gammaln(counts).sum() - gammaln(counts.sum()) + gammaln(models)
    equal = logsumexp(evidence, axis=1).sum() - people * np.log(models)
    risk, exceedance = expit(equal - differ), _exceedance(counts)
    return pd.DataFrame(
        {
            "frequency": counts / counts.sum(),
            "exceedance": exceedance,
            "protected_exceedance": (1 - risk) * exceedance + risk / models,
            "omnibus_risk": risk,
        }
    )


def _exceedance(counts: Floats) -> Floats:
    """How often each part of a Dirichlet is the largest: that of independent gammas."""
    from scipy.special import gammainc, gammaincinv

    edges = np.linspace(0, gammaincinv(counts.max(), 1 - 1e-12), _POINTS + 1)
    inside = np.diff(gammainc(counts[:, None], edges))
    below = gammainc(counts[:, None], (edges[1:] + edges[:-1]) / 2)
    shares = np.array(
        [own @ np.delete(below, model, axis=0).prod(axis=0) for model, own in enumerate(inside)]
    )
    return shares / shares.sum()
