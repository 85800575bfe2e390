# Posteriors → the one model of the study → everything that is read from its draws.

POOLED = ["pooled_effects", "rivals", "curves", "population", "sessions", "sampling"]
POOLED = POOLED if study.posterior_models else []
POOLED += ["mediation"] if statistics.mediations else []
POOLED += ["norms"] if statistics.norms else []
TARGETS += expand("results/{table}.csv", table=POOLED)
TARGETS += ["results/norms"] if statistics.norms else []


rule population:
    """Sample the model of the study, and answer the config's questions from its draws."""
    input:
        participants="results/participants.parquet",
        own="results/statistics/own_intervals.parquet",
        best_fits="results/statistics/best_fits.parquet",
        posteriors=POSTERIORS,
    output:
        **{name: f"results/{name}.parquet" for name in POOLED},
        **{f"{name}_csv": report(f"results/{name}.csv", category="Tables") for name in POOLED},
        intervals="results/intervals.parquet",
        intervals_csv=report("results/intervals.csv", category="Tables"),
        people="results/statistics/pooled_people.parquet",
        without_effects="results/statistics/without_effects.parquet",
    params:
        **script("population", statistics=statistics.questions, settings=study.config.posterior_settings),
    resources:
        runtime=statistics.pooling_minutes,
        mem_mb=statistics.pooling_megabytes,
    log:
        "logs/population.log",
    benchmark:
        "logs/population.tsv"
    conda:
        ENVIRONMENT
    shell:
        RUN


rule norms:
    """A printable page for each person who is placed against norms."""
    input:
        norms="results/norms.parquet",
        participants="results/participants.parquet",
    output:
        pages=directory("results/norms"),
    params:
        **script("norms", is_rough=study.config.fit.preset == "demo", labels=statistics.setup.labels),
    log:
        "logs/norms.log",
    conda:
        ENVIRONMENT
    shell:
        RUN
