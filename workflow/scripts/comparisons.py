import pandas as pd

from plyfit.analysis import compare_models, differing_boards
from plyfit.measures.departures import departure_examples, find_departures
from plyfit.results.tables import read_table, stack
from plyfit.stats.effects import run_comparisons
from plyfit.stats.model_comparison import compared_folds
from plyfit.stats.model_selection import select_models
from plyfit.stats.settings import Comparison
from plyfit.study.job import Job


def main(job: Job, comparisons: list[Comparison], correction: str, baseline: str) -> None:
    departures, examples = [], [pd.DataFrame(columns=["model"])]
    for own in map(read_table, job.inputs("predictions")):
        departures.append(find_departures(own, job.board))
        if departures[-1]["rank"].count():
            examples.append(departure_examples(departures[-1], own, job.board))
    job.write("examples", stack(examples))

    folds = compared_folds(job.read("fits"), job.read("held_out"))
    tables = {
        "departures": stack(departures),
        "selection": select_models(folds),
        "comparisons": run_comparisons(job.read("participants"), comparisons, correction),
        "models": compare_models(folds, baseline),
    }
    for name, table in tables.items():
        job.write(name, table, csv=f"{name}_csv")

    predictions = map(read_table, job.inputs("predictions"))
    first = next(predictions)
    boards = [
        differing_boards(first, rival, job.board).assign(rival=rival["model"].iloc[0])
        for rival in predictions
        if len(rival)
    ]
    job.write("boards", stack([pd.DataFrame(columns=["rival"]), *boards]))
