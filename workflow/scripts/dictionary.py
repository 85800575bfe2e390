from plyfit.results.dictionary import data_dictionary
from plyfit.results.labels import labelled
from plyfit.study.job import Job


def main(job: Job, models: list[str], labels: dict[str, str]) -> None:
    with labelled(labels):
        table = data_dictionary(map(job.model, models), job.read("participants"), job.read("moves"))
    job.write("dictionary", table, csv="dictionary_csv")
