"""What it costs to plan a large study, and to find that a finished one has nothing to do.

    python benchmarks/planning.py [--participants 100 300 1000]

The peer is Snakemake alone, on a Snakefile with a job for each fit that reads nothing. To have
a finished study without hours of fitting, empty outputs are made and `snakemake --touch` records
them as it records finished jobs. Real outputs take longer to checksum. Linux and macOS only.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from plyfit.study.layout import create_study

MODELS = ["main", "no_tree", "no_pruning", "no_feature_drop", "fixed_branching"]
BARE_SNAKEFILE = """
rule all:
    input: expand("results/{{model}}/{{unit}}.parquet", model={models}, unit=range({people}))

rule fit:
    output: "results/{{model}}/{{unit}}.parquet"
    shell: "true"
"""


class Cost(NamedTuple):
    cpu_seconds: float
    megabytes: float
    said: str


def snakemake(folder: Path, *arguments: str) -> Cost:
    command = [sys.executable, "-m", "snakemake", "--cores", "2", *arguments]
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
        _, status, used = os.wait4(process.pid, 0)
        log.seek(0)
        said = log.read()
    if status:
        sys.exit(said[-3000:])
    megabytes = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return Cost(used.ru_utime + used.ru_stime, megabytes, said)


def make_study(folder: Path, people: int) -> None:
    create_study(folder)
    demo = pd.read_csv(folder / "data/demo/simulated_moves.csv")
    originals = [rows for _, rows in demo.groupby("participant")]
    copies = (originals[n % len(originals)].assign(participant=f"p{n}") for n in range(people))
    pd.concat(copies).to_csv(folder / "data/raw/moves.csv", index=False)
    sheet = pd.DataFrame({"participant": [f"p{n}" for n in range(people)], "age": 30})
    sheet.to_csv(folder / "config/participants.tsv", sep="\t", index=False)
    config = "data: {sources: [data/raw], participants: config/participants.tsv}\n"
    (folder / "config/config.yaml").write_text(f"{config}models: {MODELS}\nposterior: false\n")


def make_bare(folder: Path, people: int) -> None:
    (folder / "Snakefile").write_text(BARE_SNAKEFILE.format(models=MODELS, people=people))


def measure(folder: Path) -> dict[str, Cost]:
    planning = snakemake(folder, "--dry-run")
    for outputs in re.findall(r"^    output: (.*)", planning.said, re.MULTILINE):
        for path in (folder / name for name in outputs.split(", ")):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch() if path.suffix else path.mkdir(exist_ok=True)
    snakemake(folder, "--touch", "--forceall", "--scheduler", "greedy", "--cores", "1000")
    rerun = snakemake(folder)
    if "Nothing to be done" not in rerun.said:
        sys.exit(f"the second run had work to do:\n{rerun.said[-3000:]}")
    return {"planning": planning, "nothing to do": rerun}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--participants", type=int, nargs="+", default=[100, 300, 1000])
    print("participants  run            CPU s    MB  CPU over Snakemake alone")
    for people in parser.parse_args().participants:
        with tempfile.TemporaryDirectory() as study, tempfile.TemporaryDirectory() as bare:
            make_study(Path(study), people)
            make_bare(Path(bare), people)
            ours, alone = measure(Path(study)), measure(Path(bare))
        for name, (seconds, megabytes, _) in ours.items():
            ratio = seconds / alone[name].cpu_seconds
            print(
                f"{people:12}  {name:13} {seconds:6.1f} {megabytes:5.0f}  {ratio:.1f}", flush=True
            )


if __name__ == "__main__":
    main()
