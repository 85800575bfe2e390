# Can the fits be trusted? Each check refits a unit. As with fits, a key in the file name says from
# what, so a check is made once.

CHECKS_OF = {
    "recovery": ["recovery"],
    "reliability": ["seed", "halves"],
    "model_recovery": ["model_recovery"],
}


rule recovery:
    """Do known parameters come back from moves that were simulated with them?"""
    input:
        "results/checks/recovery.parquet",
        "results/figures/checks/recovery",


rule reliability:
    """Do fits agree between two seeds, and between two halves of the moves?"""
    input:
        "results/checks/reliability.parquet",
        "results/figures/checks/reliability",


rule model_recovery:
    """Does the model that simulated the moves win the comparison?"""
    input:
        "results/checks/model_recovery.parquet",
        "results/figures/checks/model_recovery",


# Refit a batch of units: to moves simulated from their fits, with another seed, or in two halves.
use rule fit as check with:
    wildcard_constraints:
        stage="recovery|seed|halves|paper_seed",
    input:
        moves="results/fitted_moves.parquet",
        fits="results/fits/{model}.parquet",
        likelihoods=batches.likelihoods,
    params:
        **script("check", batch=batches.batch, model=study.planned_model),


# Simulate their moves from one model's fits, and fit every checked model to them.
use rule check as recover_model with:
    wildcard_constraints:
        stage="model_recovery",
    params:
        **script(
            "recover_model",
            batch=batches.batch,
            model=study.planned_model,
            rivals=list(study.checked_models.values()),
        ),


# One table for a target.
use rule collect_model as collect_checks with:
    wildcard_constraints:
        target=one_of(CHECKS_OF),
    input:
        batches=lambda wildcards: [
            name for stage in CHECKS_OF[wildcards.target] for name in batches.lists(stage, *study.checked_models)
        ],
    output:
        fits="results/checks/{target}.parquet",
    log:
        "logs/checks/{target}.log",
