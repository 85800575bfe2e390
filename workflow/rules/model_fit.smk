# Posteriors → evidence that the models fit, with or without cross-validation.

if study.posterior_models:
    TARGETS += ["results/model_fit.csv", "results/predictive_checks.csv"]


rule model_fit:
    """Each unit's leave-one-out loss, and each experiment's posterior predictive checks."""
    input:
        posteriors=POSTERIORS,
        moves="results/moves.parquet",
    output:
        fit="results/model_fit.parquet",
        fit_csv=report("results/model_fit.csv", category="Tables"),
        checks="results/predictive_checks.parquet",
        checks_csv=report("results/predictive_checks.csv", category="Tables"),
    params:
        **script("model_fit", level=study.config.posterior_settings.level),
    resources:
        runtime=statistics.minutes,
        mem_mb=statistics.megabytes,
    log:
        "logs/model_fit.log",
    benchmark:
        "logs/model_fit.tsv"
    conda:
        ENVIRONMENT
    shell:
        RUN
