from plyfit.data import DataSettings, load_dataset
from plyfit.study.job import Job


def main(job: Job, data: DataSettings) -> None:
    dataset = load_dataset(data, job.board)
    job.write("sheet", dataset.participants)
    job.write("games", dataset.games)
    job.write("exclusions", dataset.exclusions, csv="exclusions_csv")
    if job.outputs("timeouts"):
        job.write("timeouts", dataset.timeouts, csv="timeouts_csv")
