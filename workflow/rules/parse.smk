# Raw files → tables. These rules rerun when a digest of what was read changes, and not by the files'
# dates, so touching or copying a raw file reruns nothing.

TARGETS += ["results/moves.parquet", "results/sheet.parquet"]
TIMEOUTS = {"timeouts": "results/timeouts.parquet", "timeouts_csv": "results/timeouts.csv"}


rule parse:
    """All moves that are kept, and what fits see of them."""
    input:
        raw_files,
    output:
        moves="results/moves.parquet",
        fitted="results/fitted_moves.parquet",
    params:
        **script(
            "parse",
            data=study.config.data,
            folds=study.config.fit.model_dump(include={"folds", "folds_by", "folds_seeded_by"}),
            predictors=study.inputs.predictors,
            columns=study.inputs.columns,
        ),
        content=study.inputs.moves,
    log:
        "logs/parse.log",
    conda:
        ENVIRONMENT
    shell:
        RUN


rule sheet:
    """Who is in the study, with their columns, games and timeouts, and what was left out."""
    input:
        raw_files,
    output:
        **(TIMEOUTS if study.inputs.has_timeouts else {}),
        sheet="results/sheet.parquet",
        games="results/games.parquet",
        exclusions="results/exclusions.parquet",
        exclusions_csv="results/exclusions.csv",
    params:
        **script("sheet", data=study.config.data),
        content=study.inputs.participants,
    log:
        "logs/sheet.log",
    conda:
        ENVIRONMENT
    shell:
        RUN
