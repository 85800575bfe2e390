from plyfit.data import write_csv
from plyfit.data.populations import as_members
from plyfit.results.tables import without_empty_columns
from plyfit.study.job import Job
from plyfit.study.sharing import dictionary_of, pseudonyms, shareable_tables


def main(job: Job, sheet_columns: list[str]) -> None:
    tables = {name: job.read(name) for name in job.input_files}
    tables["moves"] = as_members(tables["moves"])
    key = pseudonyms(tables["moves"])
    shared = shareable_tables(tables, key, sheet_columns)
    shared["dictionary"] = dictionary_of(shared, tables["dictionary"])
    for name, table in (shared | {"key": key}).items():
        write_csv(without_empty_columns(table), job.output(name))
