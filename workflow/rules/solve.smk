# Moves → exact values. Budgets are in nodes, so the results are the same on every machine.

if study.config.solver.blunders:
    TARGETS.append("results/blunders/rates.csv")


# Judge the moves of a batch of units.
use rule fit as solve with:
    wildcard_constraints:
        stage="solve",
    input:
        moves="results/fitted_moves.parquet",
    output:
        list="results/batches/{stage}/{batch}.txt",
    params:
        **script("solve", batch=batches.batch, **study.config.solver.model_dump(exclude={"blunders"})),
    log:
        "logs/{stage}/{batch}.log",
    benchmark:
        "logs/{stage}/{batch}.tsv"


rule blunders:
    """How often does each person give away a win or a draw?"""
    input:
        moves="results/moves.parquet",
        solved=batches.lists("solve"),
    output:
        moves="results/blunders/moves.parquet",
        rates="results/blunders/rates.parquet",
        csv="results/blunders/rates.csv",
    params:
        **script("blunders"),
    log:
        "logs/blunders.log",
    conda:
        ENVIRONMENT
    shell:
        RUN


rule puzzles:
    """Positions in which exactly one move wins, by depth."""
    output:
        table="results/puzzles.parquet",
        csv="results/puzzles.csv",
    params:
        **script("puzzles", settings=study.config.puzzles),
    log:
        "logs/puzzles.log",
    conda:
        ENVIRONMENT
    shell:
        RUN
