# A model → its learnt likelihood, unless a shipped one covers it. It sees no one's moves.


rule learn:
    """Simulate one model, and train a network on its moves. A stopped job goes on where it was."""
    output:
        likelihood="results/likelihoods/{model}.{key}.npz",
    params:
        **script.keyed("learn", model=study.planned_model),
    priority: FIRST
    threads: study.learning_threads
    resources:
        runtime=study.learning_minutes,
        mem_mb=4000,
    log:
        "logs/learn/{model}.{key}.log",
    benchmark:
        "logs/learn/{model}.{key}.tsv"
    conda:
        ENVIRONMENT
    shell:
        RUN
