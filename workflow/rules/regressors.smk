# Fits → a row of regressors for each move, for studies with fMRI, MEG or eye tracking.


rule regressors:
    """What was each move's search probably like?"""
    input:
        expand("results/regressors/{model}.csv", model=statistics.models),


rule move_regressors:
    """Describe the searches of one model's fits that end in each move."""
    input:
        fits="results/fits/{model}.parquet",
        moves="results/moves.parquet",
        likelihoods=lambda wildcards: study.likelihood_files(*{wildcards.model} - {*study.given_models}),
    output:
        table="results/regressors/{model}.parquet",
        csv="results/regressors/{model}.csv",
        events=directory("results/regressors/{model}_events"),
    params:
        **script("regressors", settings=statistics.settings.model_dump(include={"samples", "predict"})),
        declaration=lambda wildcards: study.planned_model(wildcards).declaration,
    threads: 8
    resources:
        runtime=statistics.minutes,
        mem_mb=statistics.megabytes,
    log:
        "logs/regressors/{model}.log",
    benchmark:
        "logs/regressors/{model}.tsv"
    conda:
        ENVIRONMENT
    shell:
        RUN
