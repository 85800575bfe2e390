# Fits of models with formulas → planning depth against each predictor.

CURVE_GALLERIES = [f"results/figures/formulas/{name}" for name in statistics.models if study.models[name].effects]


rule depth_curves:
    """Each person's planning depth at a few values of each predictor, and its figure."""
    input:
        fits="results/fits/{model}.parquet",
        moves="results/moves.parquet",
        reference="results/statistics/reference.parquet",
    output:
        curves="results/statistics/{model}/depth_curves.parquet",
        curves_csv="results/statistics/{model}/depth_curves.csv",
        folder=gallery("results/figures/formulas/{model}", "Model {model}"),
        captions="results/figures/formulas/{model}.json",
    params:
        **script("depth_curves", labels=study.config.report.labels),
        declaration=lambda wildcards: study.planned_model(wildcards).declaration,
    threads: 4
    resources:
        runtime=statistics.minutes,
    log:
        "logs/depth_curves/{model}.log",
    conda:
        ENVIRONMENT
    shell:
        RUN
