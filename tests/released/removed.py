"""What a release had and this version has dropped on purpose. Nothing else may break."""

EMPTY = {
    "comparisons": "note",
    "pooled_effects": "note",
    "share/fits": "at_bounds",
    "departures": "gain low high p p_adjusted rank",
    "*participants": "heuristic_quality heuristic_quality_fixed_scale time_nll",
}
"""The columns in which the stored studies have no value, besides `experiment` and `condition`."""

REMOVED: dict[str, list[str]] = {
    "separate_folds": ["*separate_folds*", "command plyfit fit: --*separate-folds is gone"],
    "texts.failed": ["config.experiment.texts: the default of failed was *"],
    "fell_back": ["results/*fell_back*"],
    "FitSettings.replays": ["plyfit.fitting:FitSettings*replays*"],
    "FitSettings.is_narrow": ["plyfit.fitting:FitSettings lacks is_narrow"],
    "FitSettings.recorded": ["plyfit.fitting:FitSettings*recorded*"],
    "FitSettings.space": [
        f"plyfit.fitting:FitSettings.space() lacks {name}"
        for name in ("axes", "clip", "penalty_gradient", "point", "policy", "prior_*", "within")
    ],
    "Posterior.misfit": ["* lacks misfit", "plyfit.fitting:Posterior: misfit is gone"],
    "Posterior.design": ["* lacks design", "plyfit.fitting:Posterior: design is gone"],
    "Posterior.centre": ["* lacks centre", "*Posterior: centre is gone"],
    "Posterior.spread": ["* lacks spread", "*Posterior: spread is gone"],
    **{
        name: [f"results/{table}.* lacks {name}" for table in ("pooled_effects", "artefacts")]
        for name in ("df", "omnibus_f", "omnibus_df2")
    },
    "Posterior": ["plyfit.fitting:Posterior: the position of *"],
    "Policy.expect_hits": ["*expect_hits*"],
    "Policy.lapse_slopes": ["*lapse_slopes*"],
    "SearchPolicy.bin_chances": ["*bin_chances*"],
    "plyfit.storage": ["plyfit.storage*"],
    "empty for everyone": [
        *(f"results/*.csv lacks {name}" for name in ("experiment", "condition")),
        *(f"results/{table}.csv lacks {name}" for table in EMPTY for name in EMPTY[table].split()),
    ],
    "X_median": ["results/*participants.* lacks *_median"],
    "X_pooled": ["results/*participants.* lacks *_pooled"],
    "Model.basins": ["* lacks basins", "plyfit.models:Model: basins is gone"],
}
"""Each name as CHANGELOG.md spells it, with the breaks that test_surface.py reports for it.

A `*` stands for any text.
"""
