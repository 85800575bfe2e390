"""Designs, regressions, and the comparison of models. Nothing here needs a posterior."""
