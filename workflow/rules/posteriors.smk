# Moves → a posterior for each unit → intervals. As with fits, a key in
# the file name says what a posterior was made from, so each is made once.

POSTERIORS = batches.lists("posterior", *study.posterior_models)
TARGETS += with_posteriors("results/intervals.csv")


# What all of a unit's moves say of one model's parameters, depth and heuristic quality.
use rule fit as posterior with:
    wildcard_constraints:
        stage="posterior",
        model=one_of(study.posterior_models),
    input:
        moves="results/fitted_moves.parquet",
        reference="results/statistics/reference.parquet",
        likelihoods=batches.likelihoods,
    params:
        **script(
            "posterior",
            batch=batches.batch,
            positions_key=statistics.positions_key,
            model=study.planned_model,
            settings=study.config.posterior_settings,
        ),


rule intervals:
    """Each unit's intervals, and how much its moves taught."""
    input:
        posteriors=POSTERIORS,
        reference="results/statistics/reference.parquet",
        moves="results/moves.parquet",
    output:
        intervals="results/statistics/own_intervals.parquet",
    params:
        **script("intervals", settings=study.config.posterior_settings),
    resources:
        runtime=statistics.pooling_minutes,
        mem_mb=statistics.pooling_megabytes,
    log:
        "logs/intervals.log",
    benchmark:
        "logs/intervals.tsv"
    conda:
        ENVIRONMENT
    shell:
        RUN
