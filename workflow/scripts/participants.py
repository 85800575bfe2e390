from plyfit.analysis import participant_table, rate_participants
from plyfit.measures.estimates import with_intervals
from plyfit.results.tables import KEY
from plyfit.study.job import Job


def main(job: Job, models: list[str], anchors: dict[str, float]) -> None:
    moves = job.read("moves")
    ratings = rate_participants(job.read("games"), anchors)
    measures = [job.read("scores"), ratings.drop(columns="games")]
    if job.inputs("blunders"):
        measures.append(job.read("blunders").drop(columns="moves"))
    if job.inputs("model_fit"):
        measures.append(job.read("model_fit")[[*KEY, "search_evidence"]])
    participants = participant_table(
        job.read("fits"),
        moves,
        job.read("sheet"),
        [job.model(name) for name in models],
        measures,
    )
    job.write("best_fits", participants)
    if job.inputs("intervals"):
        participants = with_intervals(participants, job.read("intervals"))
    job.write("participants", participants, csv="participants_csv")
    job.write("ratings", ratings, csv="ratings_csv")
