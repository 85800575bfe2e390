# The figures of van Opheusden et al. (2023), and its numbers beside ours. See docs/paper.md.

from plyfit.study.paper import BEST_FITS, PaperPlan


if study.config.paper:
    with plain_errors():
        paper = PaperPlan(study)

    FORMATS = [".pdf", ".png", ".svg"]
    PAPER = expand("results/paper/{figure}{suffix}", figure=list(paper.figures), suffix=FORMATS)
    PAPER += expand("results/paper/{figure}.csv", figure=list(paper.figures))
    PAPER += ["results/paper/comparison.csv"]
    TARGETS += PAPER

    rule paper:
        """The paper's figures and numbers, without the report."""
        input:
            PAPER,

    use rule collect_model as paper_refits with:
        input:
            batches=lambda wildcards: batches.lists("paper_seed", "main"),
        output:
            fits="results/checks/paper.parquet",
        log:
            "logs/paper/refits.log",

    rule paper_comparison:
        """Each published number beside ours, with a verdict."""
        input:
            participants=BEST_FITS,
            fits="results/fits.parquet",
            summaries="results/statistics/main/summaries.parquet",
            refits=paper.refits,
        output:
            table="results/paper/comparison.csv",
            page="results/paper/comparison.md",
        params:
            **script("paper_comparison"),
        log:
            "logs/paper/comparison.log",
        conda:
            ENVIRONMENT
        shell:
            RUN

    rule paper_lesion:
        """What a lesioned model predicts for the human-vs-human moves."""
        input:
            fits="results/fits/{model}.parquet",
            moves="results/moves.parquet",
        output:
            predictions="results/paper/predictions/{model}.parquet",
        params:
            **script("paper_lesion", samples=study.config.statistics.samples),
        threads: 4
        log:
            "logs/paper/predictions/{model}.log",
        conda:
            ENVIRONMENT
        shell:
            RUN

    for figure, tables in paper.figures.items():

        rule:
            """One of the paper's figures, drawn from the tables that are its input."""
            name:
                figure
            input:
                **tables,
            output:
                files=multiext(f"results/paper/{figure}", *FORMATS),
                data=f"results/paper/{figure}.csv",
            params:
                **script("paper_figure"),
            log:
                f"logs/paper/{figure}.log",
            conda:
                ENVIRONMENT
            shell:
                RUN
