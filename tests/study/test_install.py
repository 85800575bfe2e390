"""plyfit as a user gets it: installed outside the checkout, with no extras. Needs the network.

What is installed is the last commit, or the wheel that PLYFIT_WHEEL names.
"""

import json
import os
import platform
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="`make wheel` needs Linux"),
]

CHECKOUT = Path(__file__).parents[2]
FINGERPRINT = CHECKOUT / "tests/platforms/fingerprint.py"
WORKFLOW = ["Snakefile", "workflow", "config", "profiles", "envs", "strategies", "data/demo"]
# The parts that lean most on libraries. A new study's run covers the workflow and the figures.
FOR_OLD_LIBRARIES = [
    "tests/population",
    "tests/measures",
    "tests/stats",
    "tests/data",
    "tests/fitting/test_commands.py",
    "tests/fitting/test_bads.py",
    "tests/released/test_surface.py",
    "tests/test_api.py",
]


def call(*command, cwd=None, **variables):
    # uv installs no bytecode, so without it every job would compile pandas again.
    unwanted = ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE")
    clean = {name: value for name, value in os.environ.items() if name not in unwanted}
    done = subprocess.run(command, cwd=cwd, env=clean | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class Environment:
    """A new virtual environment, whose PATH holds its own programs, a shell and those `also_in`."""

    def __init__(self, folder, also_in=()):
        call(sys.executable, "-m", "venv", "--without-pip", folder)
        self.bin, self.python = folder / "bin", folder / "bin/python"
        self.path = os.pathsep.join([str(self.bin), *also_in])
        for name in ("bash", "sh"):
            (self.bin / name).symlink_to(shutil.which(name))

    def call(self, *command, cwd=None):
        return call(*command, cwd=cwd or self.bin, PATH=self.path)

    def uv(self, command, *arguments):
        return self.call(
            sys.executable, "-m", "uv", "pip", command, "--python", self.python, *arguments
        )

    def run_new_study(self, study):
        self.call("plyfit", "init", study)
        (study / "quick.yaml").write_text("{models: no_tree, fit: {effort: 0.1, folds: 2}}")
        sheet = study / "config/participants.tsv"
        sheet.write_text("".join(sheet.read_text().splitlines(keepends=True)[:7]))
        self.call("snakemake", "--cores", "2", "--configfile", "quick.yaml", cwd=study)
        assert pd.read_parquet(study / "results/fits.parquet")["fold"].nunique() == 2
        assert "simulated-1" in (study / "results/report.html").read_text("utf-8")


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    call("git", "clone", CHECKOUT, folder)
    return folder


@pytest.fixture(scope="module")
def wheel(clone, tmp_path_factory):
    """It is built from the sdist, so it tests that too."""
    if given := os.environ.get("PLYFIT_WHEEL"):
        return Path(given).resolve()
    folder = tmp_path_factory.mktemp("dist")
    call(clone / ".ci/wheel", sys.executable, folder)
    (built,) = folder.glob("*.whl")
    return built


@pytest.fixture(scope="module")
def oldest(wheel, tmp_path_factory):
    """The wheel with the oldest libraries that it allows, installed with no compiler at hand."""
    environment = Environment(tmp_path_factory.mktemp("my programs") / "my venv")
    direct = ["--requirement", CHECKOUT / "pyproject.toml"]
    environment.uv("install", "--resolution", "lowest-direct", *direct, wheel)
    yield environment
    shutil.rmtree(environment.bin.parent)


@pytest.fixture(scope="module")
def fingerprints():
    """By kernel, from the engine that was built in the checkout."""
    return call(sys.executable, FINGERPRINT, PYTHONPATH=str(CHECKOUT)).splitlines()


@pytest.mark.every_share
def test_the_wheel_holds_whole_folders_and_no_path_of_its_builder(wheel, clone):
    assert "-cp311-abi3-" in wheel.name and "manylinux_2_17_" in wheel.name
    package, workflow = (
        call("git", "ls-files", *folders, cwd=clone).splitlines()
        for folders in (["plyfit"], [*WORKFLOW, "engine"])
    )
    with zipfile.ZipFile(wheel) as archive:
        files = {name for name in archive.namelist() if ".dist-info/" not in name}
        engine = archive.read("plyfit/engine/_native.abi3.so")
    assert {name for name in files if not name.endswith(("/", ".so"))} == {
        *package,
        *(f"plyfit/packaged/{name}" for name in workflow),
    }
    assert os.fsencode(sys.base_prefix) not in engine


@pytest.mark.every_share
def test_the_wheel_runs_a_new_study_without_a_compiler(oldest, tmp_path):
    assert not any(shutil.which(name, path=oldest.path) for name in ("cc", "gcc", "clang"))
    oldest.run_new_study(tmp_path / "my study")


@pytest.mark.every_share
def test_every_kernel_of_the_wheel_gives_the_checkouts_results(oldest, fingerprints):
    assert oldest.call("python", FINGERPRINT).splitlines() == fingerprints


@pytest.mark.every_share
@pytest.mark.skipif(platform.machine() != "x86_64", reason="emulates an old x86-64")
def test_the_wheels_engine_needs_no_recent_processor(oldest, fingerprints):
    """qemu64 stops at SSE3, which is the least that NumPy runs on."""
    if not (qemu := shutil.which("qemu-x86_64")):
        pytest.skip("needs qemu-x86_64")
    said = oldest.call(qemu, "-cpu", "qemu64", oldest.python, FINGERPRINT)
    assert said.splitlines() == fingerprints[:1]


@pytest.mark.every_share
def test_the_lower_bounds_are_the_versions_that_are_tested(oldest):
    installed = {
        canonicalize_name(each["name"]): Version(each["version"])
        for each in json.loads(oldest.uv("list", "--format", "json"))
    }
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))["project"]
    for needed in map(Requirement, project["dependencies"]):
        (bound,) = [each.version for each in needed.specifier if each.operator == ">="]
        assert installed[canonicalize_name(needed.name)] == Version(bound), needed


@pytest.mark.parametrize("part", FOR_OLD_LIBRARIES)
def test_the_oldest_libraries_pass_the_tests(oldest, tmp_path, part):
    oldest.uv("install", "pytest", "hypothesis")
    for folder in ("tests", "config"):
        shutil.copytree(CHECKOUT / folder, tmp_path / folder)
    for name in ("pyproject.toml", "CHANGELOG.md"):
        shutil.copy(CHECKOUT / name, tmp_path)
    oldest.call("pytest", "--quiet", part, cwd=tmp_path)


def test_a_git_url_with_the_newest_libraries_runs_a_new_study(clone, tmp_path):
    newest = Environment(tmp_path / "venv", also_in=["/usr/bin", "/bin"])
    newest.uv("install", f"plyfit @ git+{clone.as_uri()}")
    newest.run_new_study(tmp_path / "study")
    shutil.rmtree(tmp_path / "venv")
