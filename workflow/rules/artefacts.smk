# Is an effect an artefact? The study is simulated with no effect, in each person's own
# positions, and is then analysed like the real one.


rule artefacts:
    """Do the pooled effects go when there are none, and stay under a wider prior?"""
    input:
        "results/artefacts.csv",


rule posterior_without_effects:
    """Play one unit's positions with parameters that do not depend on the predictors, and fit them."""
    input:
        truth="results/statistics/without_effects.parquet",
        units="results/moves",
        likelihoods=lambda wildcards: posteriors.likelihood_files(wildcards.model),
        reference="results/statistics/reference.parquet",
    output:
        posterior="results/artefacts/{model}/{unit}.npz",
    params:
        **script(
            "posterior_without_effects",
            moves_file=lambda wildcards: study.units[wildcards.unit].file,
            model=study.planned_model,
            settings=posteriors.settings,
        ),
    priority: posteriors.priority
    group:
        runner.batch("artefacts", posteriors.is_short)
    resources:
        runtime=posteriors.minutes,
        mem_mb=study.megabytes,
        turn=1,
    log:
        "logs/artefacts/{model}/{unit}.log",
    conda:
        ENVIRONMENT
    shell:
        RUN


rule test_artefacts:
    """Each pooled effect on the study without effects, beside that under a wider prior."""
    input:
        participants="results/participants.parquet",
        effects="results/pooled_effects.parquet",
        simulated=posteriors.files_without_effects(),
    output:
        artefacts="results/artefacts.parquet",
        artefacts_csv=report("results/artefacts.csv", category="Tables"),
    params:
        **script("artefacts", statistics=statistics.questions, draws=posteriors.settings.draws // 2),
    resources:
        runtime=posteriors.pooling_minutes,
        mem_mb=posteriors.pooling_megabytes,
    log:
        "logs/artefacts.log",
    conda:
        ENVIRONMENT
    shell:
        RUN
