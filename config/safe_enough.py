"""The rules of the model safe_enough in models.yaml. docs/hypotheses.md describes such files."""


def stop(search, safe_lead):
    """Stop once the best move leads the next best by enough."""
    return search.best - search.second > safe_lead
