# Is an effect an artefact? The study is simulated with no effect, in each person's own
# positions, and is then analysed like the real one.


rule artefacts:
    """Do the pooled effects go when there are none, and stay under a wider prior?"""
    input:
        "results/artefacts.csv",


# Play each unit's positions with parameters that do not depend on the predictors, and fit them.
use rule fit as posterior_without_effects with:
    wildcard_constraints:
        stage="artefacts",
    input:
        moves="results/fitted_moves.parquet",
        truth="results/statistics/without_effects.parquet",
        reference="results/statistics/reference.parquet",
        likelihoods=batches.likelihoods,
    params:
        **script(
            "posterior_without_effects",
            batch=batches.batch,
            model=study.planned_model,
            settings=study.config.posterior_settings,
        ),


rule test_artefacts:
    """Each pooled effect on the study without effects, beside that under a wider prior."""
    input:
        participants="results/participants.parquet",
        effects="results/pooled_effects.parquet",
        simulated=batches.lists("artefacts", *filter(statistics.compared_models.__contains__, study.posterior_models)),
    output:
        artefacts="results/artefacts.parquet",
        artefacts_csv=report("results/artefacts.csv", category="Tables"),
    params:
        **script("artefacts", statistics=statistics.questions, draws=study.config.posterior_settings.draws // 2),
    resources:
        runtime=statistics.pooling_minutes,
        mem_mb=statistics.pooling_megabytes,
    log:
        "logs/artefacts.log",
    conda:
        ENVIRONMENT
    shell:
        RUN
