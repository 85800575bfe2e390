# Moves → fits, in batches of units. A unit's fits go in results/fits/MODEL/UNIT.KEY.parquet, where
# the key is a digest of its moves, model, settings, likelihood and FIT_VERSION. A batch makes those
# that are missing and lists them all. So a fit is made once, whatever else changes.

TARGETS += ["results/fits.parquet"]


rule fit:
    """All folds of one model, for a batch of units."""
    wildcard_constraints:
        stage="fit",
    input:
        moves="results/fitted_moves.parquet",
        likelihoods=batches.likelihoods,
    output:
        list="results/batches/{stage}/{model}/{batch}.txt",
    params:
        **script("fit", batch=batches.batch, model=study.planned_model, folds=study.folds),
    priority: batches.priority
    resources:
        runtime=batches.minutes,
        mem_mb=batches.megabytes,
    log:
        "logs/{stage}/{model}/{batch}.log",
    benchmark:
        "logs/{stage}/{model}/{batch}.tsv"
    conda:
        ENVIRONMENT
    shell:
        RUN


rule collect_model:
    """One model's fits."""
    wildcard_constraints:
        model=one_of(study.fitted_models),
    input:
        batches=lambda wildcards: batches.lists("fit", wildcards.model),
    output:
        fits="results/fits/{model}.parquet",
        held_out="results/fits/{model}.held_out.parquet",
        traces="results/fits/{model}.traces.parquet",
    params:
        **script("gather"),
    log:
        "logs/collect/{model}.log",
    conda:
        ENVIRONMENT
    shell:
        RUN


rule collect:
    """All fits, the held-out loss of every move, and each fit's trace."""
    input:
        fits=expand("results/fits/{model}.parquet", model=study.models),
        held_out=expand("results/fits/{model}.held_out.parquet", model=study.models),
        traces=expand("results/fits/{model}.traces.parquet", model=study.models),
    output:
        fits="results/fits.parquet",
        held_out="results/held_out.parquet",
        traces="results/traces.parquet",
    params:
        **script("collect"),
    log:
        "logs/collect.log",
    conda:
        ENVIRONMENT
    shell:
        RUN


rule read_given_fits:
    """The fits that the config names, matched with the study's models and units."""
    input:
        moves="results/moves.parquet",
    output:
        fits="results/given_fits.parquet",
    params:
        **script("read_given_fits", sources=study.config.given_fits, models=study.given_models),
        content=study.inputs.given_fits,
    log:
        "logs/read_given_fits.log",
    conda:
        ENVIRONMENT
    shell:
        RUN


rule take_given_fits:
    """One model's given fits, scored afresh if the config asks for it."""
    wildcard_constraints:
        model=one_of(study.given_models),
    input:
        fits="results/given_fits.parquet",
        moves="results/moves.parquet",
    output:
        fits="results/fits/{model}.parquet",
        held_out="results/fits/{model}.held_out.parquet",
        traces="results/fits/{model}.traces.parquet",
    params:
        **script("take_given_fits"),
        declaration=lambda wildcards: study.planned_model(wildcards).declaration,
    log:
        "logs/take_given_fits/{model}.log",
    conda:
        ENVIRONMENT
    shell:
        RUN
