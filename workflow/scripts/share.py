from plyfit.data import write_csv
from plyfit.study.job import Job
from plyfit.study.sharing import pseudonyms, shareable_tables


def main(job: Job, sheet_columns: list[str]) -> None:
    tables = {name: job.read(name) for name in job.input_files}
    key = pseudonyms(tables["moves"])
    for name, table in shareable_tables(tables, key, sheet_columns).items():
        write_csv(table, job.output(name))
    write_csv(key, job.output("key"))
