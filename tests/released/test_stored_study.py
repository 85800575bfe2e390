"""What was stored with a release opens whole, and running the study again loses none of it.

While this version fits as the release did, nothing is made again. Once it does not, fits and
posteriors are made again under new keys, beside the old ones.
"""

import contextlib
import io
import json
import re
import shutil
import zipfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow.parquet
import pytest
import yaml

from plyfit.data import read_fits, read_moves
from plyfit.errors import PlyfitError
from plyfit.fitting import FitSettings, Posterior, assign_folds
from plyfit.games import FOUR_IN_A_ROW
from plyfit.models import get_model
from plyfit.study.given import rescore
from plyfit.study.job import Job
from plyfit.study.sharing import pseudonyms, shareable_tables

from . import readings, task
from .releases import RELEASES

TABLES = ["fits", "held_out", "traces"]
KEPT = ["data/raw/*", "results/fits/*/*.parquet", "results/posteriors/*/*", "results/checks/*/*/*"]
"""What cannot be had again, or took long to make."""


def opened(path):
    """A table as plyfit hands it to a script."""
    return Job({"table": [path]}, {}, {}, 1, 7, FOUR_IN_A_ROW, None).read("table")


def assert_holds(table, old):
    """`table` has the old rows and columns unchanged, and may have more columns."""
    pd.testing.assert_frame_equal(
        table[old.columns].reset_index(drop=True), old.reset_index(drop=True), check_exact=True
    )


def files(study, *patterns):
    return {path.relative_to(study) for pattern in patterns for path in study.glob(pattern)}


def first_model(study):
    return yaml.safe_load((study / "config/config.yaml").read_text("utf-8"))["models"][0]


def drop_other_models(study):
    """They would only take time. The first model keeps its keys."""
    config, model = study / "config/config.yaml", get_model(first_model(study))
    settings = yaml.safe_load(config.read_text("utf-8")) | {"models": [model.name], "checks": {}}
    bounds = settings["fit"]["bounds"]
    settings["fit"]["bounds"] = {name: bounds[name] for name in bounds if name in model.names}
    config.write_text(yaml.safe_dump(settings), "utf-8")


def assert_nothing_is_lost(stored, study):
    kept = files(stored, *KEPT)
    assert len(files(stored, KEPT[1])) == 3 * 2 * len(TABLES)
    assert [n for n in kept if (study / n).read_bytes() != (stored / n).read_bytes()] == []


def assert_everyone_is_fitted(release, stored, study, models):
    """Every move is held out. A refit shows in `cpu_seconds`, and in new files."""
    old, new = {}, {}
    for name in TABLES:
        old[name] = pd.read_parquet(stored / f"results/{name}.parquet").query("model in @models")
        new[name] = opened(study / f"results/{name}.parquet").query("participant != 'dan'")
    assert_holds(new["fits"], old["fits"][["participant", "model", "fold"]])
    assert_holds(new["held_out"], old["held_out"][["participant", "black", "square"]])
    assert np.isfinite(new["fits"]["test_nll"]).all()
    added = files(study, KEPT[1]) - files(stored, KEPT[1])
    refitted = {(n.parent.name, n.name.split(".")[0]) for n in added if n.name[:4] != "dan."}
    if release.fits_as_now:
        assert not refitted
        for name in TABLES:
            assert_holds(new[name], old[name])
    else:
        assert len(refitted) == 3 * len(models)
        assert new["fits"]["cpu_seconds"].tolist() != old["fits"]["cpu_seconds"].tolist()


class Run(NamedTuple):
    study: Path
    said: str


@pytest.fixture(scope="module")
def continued(release, snakemake, tmp_path_factory):
    """The study's first model, run on with the person whose fits the release had begun."""
    study = release.unpack(tmp_path_factory.mktemp("continued"))
    shutil.copy(study / "later/4.csv", study / "data/raw")
    shutil.copy(study / "later/participants.tsv", study / "config")
    shutil.rmtree(study / "results/own")
    drop_other_models(study)
    targets = ["results/own/slow.parquet"]
    targets += ["results/statistics/own_intervals.parquet"] * release.has_posteriors
    return Run(study, snakemake(study, "results/fits.parquet", *targets))


def test_every_stored_table_opens_whole(stored):
    paths = sorted(stored.glob("results/**/*.parquet"))
    assert len(paths) > 50
    for path in paths:
        assert_holds(opened(path), pd.read_parquet(path))


def test_stored_moves_and_fits_open_as_input(stored):
    for name, read, columns in [
        ("moves", read_moves, ["participant", "black", "white", "square", "response_time", "fold"]),
        ("fits", read_fits, ["participant", "model", "fold", "lapse_rate", "test_nll"]),
    ]:
        path = stored / f"results/{name}.parquet"
        assert read(path)[columns].to_dict("list") == pd.read_parquet(path)[columns].to_dict("list")


def test_stored_fits_keep_their_folds_or_are_refused(stored):
    moves, fits = (opened(stored / f"results/{name}.parquet") for name in ("moves", "fits"))
    model, seed = get_model(first_model(stored)), fits["seed"].iloc[0]
    given = fits[fits["model"] == model.name].assign(rescore=0)

    def dealt(by):
        settings = FitSettings(folds=2, folds_seeded_by=by)
        return assign_folds(moves.assign(fold=pd.NA), settings, seed)

    assert dealt("id")["fold"].tolist() == moves["fold"].tolist()
    assert len(rescore(given, dealt("id"), model, seed)[0]) == len(given)
    with pytest.raises(PlyfitError, match="folds_seeded_by to `id`"):
        rescore(given, dealt("moves"), model, seed)
    with pytest.raises(PlyfitError, match="would confirm a guessed id"):
        shareable_tables({"fits": given}, pseudonyms(moves), [])


@pytest.fixture(
    scope="module",
    params=[release for release in RELEASES if release.has_posteriors],
    ids=lambda release: release.name,
)
def with_readings(request, tmp_path_factory):
    """The study of a later release than the first: it has posteriors, the task's data and read/."""
    return request.param.unpack(tmp_path_factory.mktemp("read"))


@pytest.mark.parametrize("kind", readings.READERS)
def test_this_version_reads_what_the_release_read(with_readings, kind):
    tables = readings.READERS[kind](with_readings)
    paths = {path.stem: path for path in (with_readings / "read" / kind).iterdir()}
    assert paths.keys() == tables.keys()
    for name, path in paths.items():
        # The note that an estimate is mostly the prior's is this version's judgement.
        then = pd.read_parquet(path).drop(columns=["note"] * (name == "intervals"))
        now = tables[name][then.columns]
        # A measure is a sum of products, whose last digits depend on the processor.
        exact = kind != "posteriors"
        pd.testing.assert_frame_equal(
            now, then, check_dtype=False, check_exact=exact, rtol=1e-7, obj=f"{kind}/{name}"
        )


def test_an_unfinished_run_goes_on_in_the_stored_database(with_readings, tmp_path):
    database = Path(shutil.copy(with_readings / task.DATABASE, tmp_path))
    with task.served(database) as ask:
        events = ask("join", task.joining("try"))["events"]
        place = {key: events[-1][key] for key in ("plyfit", "run", "loaded", "elapsed")}
        more = {**place, "n": len(events), "type": "reload"}
        assert ask("save", task.keys_of("try") | {"events": [more]}) == {"saved": len(events) + 1}
        assert ask("join", task.joining("try"))["events"] == [*events, more]
    assert read_moves(database).equals(read_moves(with_readings / task.DATABASE))


def test_a_run_leaves_raw_data_fits_and_posteriors_untouched(stored, continued):
    assert_nothing_is_lost(stored, continued.study)


def test_people_are_refitted_only_if_fits_have_changed(release, stored, continued):
    assert_everyone_is_fitted(release, stored, continued.study, [first_model(stored)])


def test_a_refit_is_announced(release, continued):
    assert bool(re.search(r"\bfits\b.* made again", continued.said)) != release.fits_as_now


def test_posteriors_are_made_again_only_if_fits_have_changed(release, stored, continued):
    added = files(continued.study, KEPT[2]) - files(stored, KEPT[2])
    people = sorted(Posterior.load(continued.study / name).key[1] for name in added)
    due = ["dan"] if release.fits_as_now else ["Zoë 3", "ann", "bob", "dan"]
    assert people == (due if release.has_posteriors else [])


def test_a_checkpoint_is_resumed_only_by_the_fitter_that_left_it(release, stored, continued):
    """A fold that is fitted again takes another time."""
    assert files(stored, f"results/fits/{first_model(stored)}/dan.*.folds/*.json")
    dans = f"participant == 'dan' and model == '{first_model(stored)}'"
    old = pd.read_parquet(stored / "later/fits.parquet").query(dans)
    fits = opened(continued.study / "results/fits.parquet").query(dans)
    assert fits["fold"].tolist() == [1, 2] and np.isfinite(fits["test_nll"]).all()
    if release.fits_as_now:
        assert_holds(fits[:1], old[:1])
        assert fits["test_nll"].tolist() == pytest.approx(old["test_nll"].tolist())
    else:
        assert fits["cpu_seconds"].iloc[0] != old["cpu_seconds"].iloc[0]


@pytest.mark.slow
def test_the_whole_study_run_again_loses_nothing(release, stored, snakemake, tmp_path):
    snakemake(study := release.unpack(tmp_path))
    assert_nothing_is_lost(stored, study)
    models = pd.read_parquet(stored / "results/fits.parquet")["model"].unique().tolist()
    assert_everyone_is_fitted(release, stored, study, models)
    assert "Zoë 3" in (study / "results/report.html").read_text("utf-8")


def test_a_rule_of_the_studys_own_still_runs(stored, continued):
    study = continued.study
    moves = opened(study / "results/moves.parquet")
    slow = pd.read_parquet(study / "results/own/slow.parquet")
    assert 0 < len(slow) < len(moves)
    assert_holds(slow, moves[moves["response_time"] > 4])
    assert (slow.attrs["seed"], slow.attrs["game"]) == (7, "9x4")
    then, now = (json.loads((s / "results/own/slow.json").read_text()) for s in (stored, study))
    assert now == then | {"stacked_rows": 2 * len(opened(study / "results/fits.parquet"))}


def texts_in(name, content):
    if name.endswith(".zip"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for inner in archive.namelist():
                yield inner
                yield from texts_in(inner, archive.read(inner))
    elif name.endswith(".parquet"):
        table = pyarrow.parquet.read_table(pyarrow.BufferReader(content))
        yield str([table.schema.metadata, table.to_pydict()])
    elif name.endswith(".npz"):
        with np.load(io.BytesIO(content)) as arrays:
            yield str([array.tolist() for array in arrays.values() if array.dtype.kind in "SU"])
    else:
        yield content.decode(errors="replace")


@pytest.mark.slow
def test_a_withdrawal_leaves_nothing_of_them_in_what_a_release_made(release, cli, tmp_path):
    study = release.unpack(tmp_path)
    others = files(study, "results/fits/*/bob.*", "results/posteriors/*/bob.*")
    with contextlib.chdir(study):
        cli("withdraw", "Zoë 3", "--yes")
    assert others <= files(study, "results/**/*")
    paths = [path for path in study.glob("results/**/*") if path.is_file()]
    holding = [p for p in paths if "Zoë 3" in str(list(texts_in(p.name, p.read_bytes())))]
    assert [path for path in holding if path.parent.name != "own"] == []
    assert not files(study, "results/**/Zoe*")


def test_the_stored_study_names_no_place_on_the_machine_that_made_it(stored):
    place = re.compile(r"(?<![\w.])/(?:home|Users|root|tmp|var|work|mnt|private)/\S*")
    paths = [path for path in stored.rglob("*") if path.is_file() and path.suffix != ".pyc"]
    texts = [text for path in paths for text in texts_in(path.name, path.read_bytes())]
    assert len(texts) > len(paths) > 100
    assert [found for text in texts for found in place.findall(text)] == []
