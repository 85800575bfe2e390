# Moves → a posterior for each unit → intervals. As with fits, a key in
# the file name says what a posterior was made from, so each is made once.

from plyfit.study.posteriors import PosteriorPlan

posteriors = PosteriorPlan(study, statistics)

if posteriors.models:
    TARGETS += ["results/intervals.csv"]
    TARGETS += [later(posteriors.files, model) for model in posteriors.models]


rule posterior:
    """What all moves of one unit say of one model's parameters, depth and heuristic quality."""
    wildcard_constraints:
        model=one_of(posteriors.models),
    input:
        units=ancient("results/moves"),
        positions=ancient("results/positions"),
        likelihoods=lambda wildcards: ancient(posteriors.likelihood_files(wildcards.model)),
    output:
        posterior="results/posteriors/{model}/{unit}.{key}.npz",
    params:
        **script.keyed(
            "posterior",
            moves_file=posteriors.moves_file,
            positions_file=statistics.positions_file,
            model=study.planned_model,
            settings=posteriors.settings,
        ),
    priority: posteriors.priority
    group:
        runner.batch("posteriors", posteriors.is_short)
    resources:
        runtime=posteriors.minutes,
        mem_mb=study.megabytes,
        turn=1,
    log:
        "logs/posterior/{model}/{unit}.{key}.log",
    benchmark:
        "logs/posterior/{model}/{unit}.{key}.tsv"
    conda:
        ENVIRONMENT
    shell:
        RUN


rule intervals:
    """Each unit's intervals, and how much its moves taught."""
    input:
        posteriors=later(posteriors.files, *study.models),
        reference="results/statistics/reference.parquet",
        # While `parse` is due, Snakemake overlooks every other reason to run a later job.
        moves="results/moves.parquet",
    output:
        intervals="results/statistics/own_intervals.parquet",
    params:
        **script("intervals", settings=posteriors.settings),
    resources:
        runtime=posteriors.pooling_minutes,
        mem_mb=posteriors.pooling_megabytes,
    log:
        "logs/intervals.log",
    benchmark:
        "logs/intervals.tsv"
    conda:
        ENVIRONMENT
    shell:
        RUN
