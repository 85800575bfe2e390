from pathlib import Path

import pandas as pd

from plyfit.data import UNIT
from plyfit.measures.blunders import judge_moves
from plyfit.study.batch_job import Batch, store
from plyfit.study.job import Job


def main(job: Job, batch: Batch, max_nodes: int, give_up_after: int | None) -> None:
    def make(moves: pd.DataFrame, path: Path) -> None:
        distinct = moves[[*UNIT, "black", "white", "square"]].drop_duplicates()
        store(job, judge_moves(distinct, job.board, max_nodes, give_up_after=give_up_after), path)

    batch.run(job, make)
