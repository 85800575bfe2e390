"""Each use of Snakemake's internals, on a Snakefile that has nothing else of plyfit."""

import json
import subprocess
import sys
from types import SimpleNamespace

import pytest

from plyfit.study.snakemake_compat import RECORDS

SNAKEFILE = """
import json
from contextlib import contextmanager
from dataclasses import asdict
from plyfit.study.progress import LogHandler
from plyfit.study.snakemake_compat import Snakemake

view, seen = Snakemake(workflow), {"finished": []}
plugin = LogHandler(view.output_settings, None)
plugin.bar.count, seen["is_diverted"] = seen["finished"].append, plugin.is_wanted

@contextmanager
def watch():
    if plugin.is_wanted:
        view.plug_in(plugin)
    seen["made_before"] = Path("good.txt").exists()
    try:
        yield
    finally:
        seen["outputs"] = [view.is_output(Path(name)) for name in ("any.txt", "any.csv")]
        for name in "jobs", "due_jobs", "failed_jobs":
            seen[name] = {job.outputs[0]: asdict(job) for job in getattr(view, name)()}
        flags = {name: value for name, value in vars(view).items() if name[0] != "_"}
        Path("seen.json").write_text(json.dumps(seen | flags, default=str))

view.around_run(watch)

rule make:
    input: "Snakefile"
    output: "{name}.txt"
    log: "{name}.log"
    shell: "test {wildcards.name} != bad && touch {output}"
"""
HOST = """
module inner:
    snakefile: "Snakefile"

use rule * from inner
"""


def run(folder, *arguments):
    (folder / "Snakefile").write_text(SNAKEFILE)
    (folder / "host.smk").write_text(HOST)
    (folder / "more.yaml").write_text("board: 7x6")
    (folder / "old.txt").touch()
    command = [sys.executable, "-m", "snakemake", *arguments, "--cores", "1"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    seen = json.loads((folder / "seen.json").read_text())
    return SimpleNamespace(**seen, folder=folder, terminal=done.stdout + done.stderr)


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    flags = ["--keep-going", "--configfile", "more.yaml", "--config", "seed=2"]
    return run(tmp_path_factory.mktemp("plain"), "good.txt", "bad.txt", "old.txt", *flags)


@pytest.fixture(scope="module")
def dry(tmp_path_factory):
    flags = ["--dry-run", "--snakefile", "host.smk"]
    return run(tmp_path_factory.mktemp("dry"), "good.txt", *flags)


def test_config_files_and_keys_are_told_apart(plain):
    assert plain.config_files == [str(plain.folder / "more.yaml")]
    assert plain.config_overrides == {"seed": 2}


def test_a_module_is_told_from_the_main_snakefile(plain, dry):
    assert (plain.is_module, dry.is_module) == (False, True)


def test_the_context_is_entered_before_any_job(plain):
    assert not plain.made_before
    assert (plain.folder / "good.txt").exists()


def test_a_dry_run_is_known_and_keeps_its_log(plain, dry):
    assert (plain.is_dry_run, dry.is_dry_run, dry.is_diverted) == (False, True, False)
    assert "rule make:" in dry.terminal


def test_touching_is_known_and_a_flag_keeps_the_log(plain, tmp_path):
    touched = run(tmp_path, "old.txt", "--touch", "--force", "--printshellcmds")
    assert (plain.only_touches, touched.only_touches, touched.is_diverted) == (False, True, False)
    assert "Finished jobid" in touched.terminal


def test_outputs_are_known_by_their_pattern(plain):
    assert plain.outputs == [True, False]


def test_all_due_and_failed_jobs(plain):
    assert set(plain.jobs) == {"good.txt", "bad.txt", "old.txt"}
    assert set(plain.due_jobs) == {"good.txt", "bad.txt"}
    (job,) = plain.failed_jobs.values()
    assert (job["rule"], job["wildcards"]) == ("make", {"name": "bad"})
    assert (job["inputs"], job["outputs"], job["logs"]) == (["Snakefile"], ["bad.txt"], ["bad.log"])


def test_the_log_is_diverted_but_stays_whole_on_disk(plain):
    assert plain.finished == [plain.jobs["good.txt"]["id"]]
    assert plain.terminal.count("A job of rule make failed.") == 1
    assert "rule make:" not in plain.terminal
    (log,) = (plain.folder / ".snakemake/log").iterdir()
    assert "Error in rule make" in log.read_text()


def test_the_records_are_where_they_are_looked_for(plain):
    assert any('"rule": "make"' in path.read_text() for path in (plain.folder / RECORDS).iterdir())


def test_conda_and_the_main_process_are_known(plain, tmp_path):
    assert (plain.uses_conda, plain.is_main_process) == (False, True)
    lines = "from plyfit.study.snakemake_compat import Snakemake\nview = Snakemake(workflow)\n"
    (tmp_path / "Snakefile").write_text(f"{lines}print(view.uses_conda, view.is_main_process)\n")
    command = [sys.executable, "-m", "snakemake", "--list-rules", "--sdm", "conda"]
    done = subprocess.run([*command, "--mode", "remote"], cwd=tmp_path, capture_output=True)
    assert done.stdout.split() == [b"True", b"False"]
