"""Every column has a meaning, and none is empty for everyone. Whole studies check this too."""

from pathlib import Path

import pandas as pd
import pytest

from plyfit.games import FOUR_IN_A_ROW
from plyfit.measures.participants import own_columns
from plyfit.models import get_model
from plyfit.results import comparisons, posteriors
from plyfit.results.dictionary import TABLES, data_dictionary, is_described
from plyfit.results.labels import labelled
from plyfit.study.job import Job
from plyfit.study.layout import SNAKEFILE
from plyfit.study.sharing import dictionary_of

DECLARED = {
    "participants": own_columns([]),
    "comparisons": comparisons.EFFECTS,
    **{
        name: getattr(comparisons, name.upper())
        for name in ("model_comparison", "model_selection", "mediation", "norms", "departures")
    },
    **{
        name: getattr(posteriors, name.upper())
        for name in ("intervals", "population", "model_fit", "predictive_checks")
    },
}


@pytest.mark.parametrize("table", DECLARED)
def test_every_declared_column_has_a_meaning(table):
    assert set(DECLARED[table]) <= set(TABLES[table])


def test_every_csv_file_of_the_rules_is_described():
    rules = "".join(path.read_text("utf-8") for path in SNAKEFILE.parent.glob("rules/*.smk"))
    files = {part for part in rules.split('"') if part.startswith("results/") and ".csv" in part}
    files -= {"results/{name}.csv", "results/{table}.csv"}  # a whole study checks the population's
    files.remove("results/paper/{figure}.csv")  # a figure's data, like the report's, are no table
    others = {name for name in files if not is_described(Path(name.replace("share/", "")))}
    assert len(files) > 20
    assert others == {"results/dictionary.csv", "results/share/dictionary.csv"}


def test_a_study_adds_its_own_columns_and_shares_only_those_that_it_exports():
    model = get_model("no_tree")
    people = pd.DataFrame(1, [0], ["lapse_rate", "lapse_rate_low", "flags", "age", "diagnosis"])
    with labelled({"age": "age at test (years)"}):
        dictionary = data_dictionary([model], people, pd.DataFrame(columns=["square", "load"]))
    meanings = dictionary.set_index(["table", "column"])["meaning"]
    assert meanings.index.is_unique
    assert meanings["participants", "lapse_rate"] == meanings["fits", "lapse_rate"] != ""
    assert "lower end of the interval of lapse_rate" in meanings["participants", "lapse_rate_low"]
    assert "sheet" in meanings["participants", "age"]
    assert meanings["moves", "load"] != meanings["moves", "square"]
    shared = dictionary_of({"participants": people[["lapse_rate", "age"]]}, dictionary)
    assert shared["column"].tolist() == ["lapse_rate", "age"]
    assert shared.loc[1, ["label", "unit"]].tolist() == ["Age at test", "years"]


@pytest.mark.parametrize(
    ("name", "rows", "columns"),
    [("ratings", 2, "bd"), ("ratings", 0, "abcd"), ("mine", 2, "abcd")],
)
def test_only_plyfits_own_csv_files_lose_their_empty_columns(tmp_path, name, rows, columns):
    table = pd.DataFrame({"a": "", "b": [None, 0], "c": float("nan"), "d": False})[:rows]
    files = {kind: [tmp_path / f"results/{name}.{kind}"] for kind in ("parquet", "csv")}
    Job({}, files, {}, 1, 0, FOUR_IN_A_ROW, None).write("parquet", table, csv="csv")
    assert "".join(pd.read_csv(files["csv"][0])) == columns
    assert "".join(pd.read_parquet(files["parquet"][0])) == "abcd"
