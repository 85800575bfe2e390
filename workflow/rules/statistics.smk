# Fits → tables of results.

TARGETS += ["results/participants.csv", "results/ratings.csv", "results/dictionary.csv"]
TARGETS += ["results/comparisons.csv", "results/model_comparison.csv"]


rule reference_positions:
    """The positions on which everyone's planning depth and heuristic quality are measured."""
    localrule: True  # a cluster's nodes may have no network for the download
    output:
        reference="results/statistics/reference.parquet",
    params:
        **script(
            "reference_positions",
            source=statistics.settings.positions,
            data=study.config.data.model_dump(include={"downloads"}),
            max_nodes=statistics.max_nodes,
            key=statistics.positions_key,
        ),
    priority: FIRST
    log:
        "logs/reference_positions.log",
    conda:
        ENVIRONMENT
    shell:
        RUN


rule model_statistics:
    """Simulate one model's fits."""
    input:
        fits="results/fits/{model}.parquet",
        moves="results/moves.parquet",
        reference="results/statistics/reference.parquet",
        likelihoods=lambda wildcards: study.likelihood_files(*{wildcards.model} - {*study.given_models}),
    output:
        trees="results/statistics/{model}/trees.parquet",
        predictions="results/statistics/{model}/predictions.parquet",
        predictions_csv="results/statistics/{model}/predictions.csv",
        summaries="results/statistics/{model}/summaries.parquet",
        scores="results/statistics/{model}/scores.parquet",
    params:
        **script(
            "model_statistics",
            settings=statistics.settings.model_dump(
                include={"depth_samples", "depth_every", "samples", "predict", "early_stop"}
            ),
        ),
        declaration=lambda wildcards: study.planned_model(wildcards).declaration,
    priority: FIRST
    threads: 4
    resources:
        runtime=statistics.minutes,
        mem_mb=statistics.megabytes,
    log:
        "logs/model_statistics/{model}.log",
    benchmark:
        "logs/model_statistics/{model}.tsv"
    conda:
        ENVIRONMENT
    shell:
        RUN


rule participants:
    """A row for each person, condition and model."""
    input:
        fits="results/fits.parquet",
        moves="results/moves.parquet",
        sheet="results/sheet.parquet",
        games="results/games.parquet",
        scores=expand("results/statistics/{model}/scores.parquet", model=statistics.models),
        blunders=["results/blunders/rates.parquet"] if study.config.solver.blunders else [],
        intervals=with_posteriors("results/statistics/own_intervals.parquet"),
        model_fit=with_posteriors("results/model_fit.parquet"),
    output:
        best_fits="results/statistics/best_fits.parquet",
        participants="results/participants.parquet",
        participants_csv=report("results/participants.csv", category="Tables"),
        ratings="results/ratings.parquet",
        ratings_csv="results/ratings.csv",
    params:
        **script("participants", models=list(study.models), anchors=statistics.anchors),
    log:
        "logs/participants.log",
    conda:
        ENVIRONMENT
    shell:
        RUN


rule comparisons:
    """Test the config's formulas, and set the models against each other and against people."""
    input:
        participants="results/participants.parquet",
        fits="results/fits.parquet",
        held_out="results/held_out.parquet",
        predictions=expand("results/statistics/{model}/predictions.parquet", model=statistics.models),
    output:
        comparisons="results/comparisons.parquet",
        comparisons_csv=report("results/comparisons.csv", category="Tables"),
        models="results/model_comparison.parquet",
        models_csv=report("results/model_comparison.csv", category="Tables"),
        selection="results/model_selection.parquet",
        selection_csv=report("results/model_selection.csv", category="Tables"),
        departures="results/departures.parquet",
        departures_csv=report("results/departures.csv", category="Tables"),
        examples="results/statistics/departure_examples.parquet",
        boards="results/statistics/differing_boards.parquet",
    params:
        **script(
            "comparisons",
            comparisons=statistics.comparisons,
            correction=statistics.settings.correction,
            baseline=statistics.baseline,
        ),
    resources:
        mem_mb=statistics.megabytes,
    log:
        "logs/comparisons.log",
    conda:
        ENVIRONMENT
    shell:
        RUN


rule check_statistics:
    """The refits of a check, with their planning depth and heuristic quality."""
    wildcard_constraints:
        target="recovery|reliability",
    input:
        fits="results/checks/{target}.parquet",
        reference="results/statistics/reference.parquet",
    output:
        fits="results/statistics/{target}.parquet",
    params:
        **script(
            "check_statistics",
            models=list(study.models),
            settings=statistics.settings.model_dump(include={"depth_samples", "depth_every"}),
        ),
    threads: 4
    resources:
        runtime=statistics.minutes,
    log:
        "logs/check_statistics/{target}.log",
    benchmark:
        "logs/check_statistics/{target}.tsv"
    conda:
        ENVIRONMENT
    shell:
        RUN


rule dictionary:
    """What each column of each table holds."""
    input:
        participants="results/participants.parquet",
        moves="results/moves.parquet",
    output:
        dictionary="results/dictionary.parquet",
        dictionary_csv=report("results/dictionary.csv", category="Tables"),
    params:
        **script("dictionary", models=list(study.models), labels=study.config.report.labels),
    log:
        "logs/dictionary.log",
    conda:
        ENVIRONMENT
    shell:
        RUN


rule share:
    """Moves, fits and results with the ids replaced. The key stays outside the folder."""
    input:
        moves="results/moves.parquet",
        fits="results/fits.parquet",
        participants="results/participants.parquet",
        dictionary="results/dictionary.parquet",
    output:
        dictionary="results/share/dictionary.csv",
        moves="results/share/moves.csv",
        fits="results/share/fits.csv",
        participants="results/share/participants.csv",
        key="results/share_key.csv",
    params:
        **script("share", sheet_columns=statistics.share_columns),
    log:
        "logs/share.log",
    conda:
        ENVIRONMENT
    shell:
        RUN
