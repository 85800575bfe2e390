"""Real games on other boards, with a few moves a person, fitted as populations by the workflow.

    python benchmarks/populations.py FOLDER REFERENCE_DIR [BOARD ...]

Each board gets a new study in FOLDER, with the default config but for its board and
`data.as_population`.
"""

import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd

BOARDS = ("3x3-k3", "5x5-k4", "6x4-k5")


def run(study: Path, games: Path, board: str) -> None:
    if not study.exists():
        subprocess.run([sys.executable, "-m", "plyfit", "init", study], check=True)
        shutil.copy(games, study / "data/raw")
        config = study / "config/config.yaml"
        text = config.read_text().replace("board: 9x4", f"board: {board}")
        config.write_text(text.replace("\ndata:\n", "\ndata:\n  as_population: true\n"))
    subprocess.run([sys.executable, "-m", "snakemake", "--cores", "1"], cwd=study, check=True)
    scores = ["model", "moves", "test_nll", "chance_nll", "foresight", "best_move_rate"]
    print(board, pd.read_parquet(study / "results/participants.parquet")[scores], sep="\n")
    print(pd.read_parquet(study / "results/model_comparison.parquet").to_string())


if __name__ == "__main__":
    for board in sys.argv[3:] or BOARDS:
        run(Path(sys.argv[1], board), Path(sys.argv[2], f"data/collins/collins_{board}.csv"), board)
