# What all rules share. The config, the models and the data are checked here, before any job starts.

import re
import sys
from contextlib import suppress

from plyfit.study.batches import Batches
from plyfit.study.config import load_config
from plyfit.study.inputs import declarable
from plyfit.study.layout import ROOT
from plyfit.study.plan import FIRST, Study
from plyfit.study.run import WorkflowRun, plain_errors
from plyfit.study.scripts import ScriptCaller, shell_command
from plyfit.study.snakemake_compat import Snakemake
from plyfit.study.snapshot import announce_snapshot, with_snapshot
from plyfit.study.statistics import StatisticsPlan


def one_of(names):
    """A wildcard constraint that matches only these names."""
    return "|".join(map(re.escape, names)) or "(?!)"


def raw_files(wildcards):
    """They are `local`, since a module's prefix is not for them."""
    return [ancient(local(name)) for name in declarable(study.config)]


def with_posteriors(path):
    """A file that only a study with posteriors has."""
    return [path] if study.posterior_models else []


def gallery(folder, category):
    """A folder of figures, which Snakemake's own report shows too."""
    return report(directory(folder), patterns=["{name}.png"], category=category)


runner = Snakemake(workflow)
if not runner.is_module:
    # plyfit reads the file too. It takes more than Snakemake, and gives the line of a mistake.
    with suppress(WorkflowError, ValueError):

        configfile: "config/config.yaml"


with plain_errors():
    if runner.is_module:
        settings = load_config(config)
    else:
        settings = load_config(*runner.config_files, overrides=runner.config_overrides)
        config.pop("demo", None)
        config.update(settings.model_dump(mode="json"))  # for a study's own rules, and --report
    study = Study(with_snapshot(settings, is_new_run=runner.is_main_process))
    statistics = StatisticsPlan(study)
    batches = Batches(study, statistics)

if runner.is_main_process:
    study.inputs.keep()
    for notice in study.notices():
        logger.warning(notice)
    if not runner.is_module:  # there, the lock and the terminal belong to the other workflow
        this_run = WorkflowRun(runner, study.units, batches)

# Rules run their script with `params: **script(NAME, ...)`, `conda: ENVIRONMENT` and `shell: RUN`.
script = ScriptCaller(study.config, study.inputs.spreads)
if runner.uses_conda:
    ENVIRONMENT, RUN = "plyfit", shell_command("python")  # made from envs/environment.yaml
else:
    ENVIRONMENT, RUN = str(ROOT / "envs/environment.yaml"), shell_command(sys.executable)

# Each rule file adds the results that a run makes by default.
TARGETS = []


wildcard_constraints:
    model=one_of(study.models),
    batch=r"\d+-[0-9a-f]{12}",
    key="[0-9a-f]{12}",


onstart:
    announce_snapshot(study.config)
    this_run.start()


onsuccess:
    this_run.succeed()


onerror:
    this_run.fail(log)
