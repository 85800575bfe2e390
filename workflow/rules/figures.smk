# Tables → figures → report. Which figures there are depends on the data, so a rule makes a folder of
# them, and a JSON file with their captions.

GALLERIES = [
    *expand("results/figures/models/{model}", model=statistics.models),
    *CURVE_GALLERIES,
    "results/figures/comparisons",
    *(["results/figures/composed"] if study.config.report.figures else []),
    *with_posteriors("results/figures/posteriors"),
    *expand("results/figures/checks/{target}", target=statistics.drawn_checks),
]
LABELS = study.config.report.labels
# What the figure of a finding is drawn from.
EFFECT_TABLES = {
    "participants": "results/participants.parquet",
    "effects": f"results/{'pooled_effects' if study.posterior_models else 'comparisons'}.parquet",
    "curves": with_posteriors("results/curves.parquet"),
}
TARGETS += [*GALLERIES, "results/report.html", "results/methods.txt"]


rule model_figures:
    """One model's parameters, losses, traces and simulated behaviour."""
    input:
        participants="results/participants.parquet",
        fits="results/fits/{model}.parquet",
        traces="results/fits/{model}.traces.parquet",
        held_out="results/fits/{model}.held_out.parquet",
        predictions="results/statistics/{model}/predictions.parquet",
        summaries="results/statistics/{model}/summaries.parquet",
    output:
        folder=gallery("results/figures/models/{model}", "Model {model}"),
        captions="results/figures/models/{model}.json",
    params:
        **script("model_figures", labels=LABELS),
    resources:
        mem_mb=statistics.megabytes,
    log:
        "logs/model_figures/{model}.log",
    conda:
        ENVIRONMENT
    shell:
        RUN


rule comparison_figures:
    """The figure of each finding, the models against each other, and where they fail."""
    input:
        **EFFECT_TABLES,
        fits="results/fits.parquet",
        held_out="results/held_out.parquet",
        boards="results/statistics/differing_boards.parquet",
        departures="results/departures.parquet",
        examples="results/statistics/departure_examples.parquet",
    output:
        folder=gallery("results/figures/comparisons", "Comparisons"),
        captions="results/figures/comparisons.json",
    params:
        **script(
            "comparison_figures",
            comparisons=statistics.comparisons,
            baseline=statistics.baseline,
            labels=LABELS,
        ),
    log:
        "logs/comparison_figures.log",
    conda:
        ENVIRONMENT
    shell:
        RUN


rule composed_figures:
    """The figures for a journal that the config composes."""
    input:
        **EFFECT_TABLES,
    output:
        folder=gallery("results/figures/composed", "Composed figures"),
        captions="results/figures/composed.json",
    params:
        **script(
            "composed_figures", comparisons=statistics.comparisons, settings=study.config.report
        ),
    log:
        "logs/composed_figures.log",
    conda:
        ENVIRONMENT
    shell:
        RUN


rule posterior_figures:
    """Each person's intervals."""
    input:
        intervals="results/intervals.parquet",
    output:
        folder=gallery("results/figures/posteriors", "Intervals"),
        captions="results/figures/posteriors.json",
    params:
        **script("posterior_figures", models=study.posterior_models, labels=LABELS),
    log:
        "logs/posterior_figures.log",
    conda:
        ENVIRONMENT
    shell:
        RUN


rule check_figures:
    """True against recovered, first fit against second, or the models' confusion matrix."""
    wildcard_constraints:
        target=one_of(CHECKS_OF),
    input:
        fits=branch(
            lambda wildcards: wildcards.target == "model_recovery",
            then="results/checks/{target}.parquet",
            otherwise="results/statistics/{target}.parquet",
        ),
    output:
        folder=gallery("results/figures/checks/{target}", "Check: {target}"),
        captions="results/figures/checks/{target}.json",
    params:
        **script("check_figures", models=list(study.models), labels=LABELS),
    log:
        "logs/check_figures/{target}.log",
    conda:
        ENVIRONMENT
    shell:
        RUN


rule report:
    """Everything on one page, the findings as text, and the methods with their table of priors."""
    input:
        **{name: f"results/{name}.parquet" for name in POOLED},
        captions=[f"{folder}.json" for folder in GALLERIES],
        moves="results/moves.parquet",
        exclusions="results/exclusions.parquet",
        fits="results/fits.parquet",
        reference="results/statistics/reference.parquet",
        participants="results/participants.parquet",
        ratings="results/ratings.parquet",
        comparisons="results/comparisons.parquet",
        model_comparison="results/model_comparison.parquet",
        model_selection="results/model_selection.parquet",
        departures="results/departures.parquet",
        intervals=with_posteriors("results/intervals.parquet"),
        model_fit=with_posteriors("results/model_fit.parquet"),
        predictive_checks=with_posteriors("results/predictive_checks.parquet"),
        artefacts=["results/artefacts.parquet"] if statistics.shows_artefacts else [],
    output:
        page=report("results/report.html", caption="../report/page.rst", category="Findings"),
        findings=report("results/findings.txt", category="Findings"),
        priors=report("results/priors.csv", category="Tables"),
        methods=report("results/methods.txt", category="Findings"),
    params:
        **script("report", setup=statistics.setup),
    log:
        "logs/report.log",
    conda:
        ENVIRONMENT
    shell:
        RUN
