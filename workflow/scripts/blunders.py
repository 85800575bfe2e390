from plyfit.data import UNIT
from plyfit.measures.blunders import blunder_rates, judge_moves
from plyfit.study.job import Job
from plyfit.study.unit_cache import CACHE, by_unit

MOVE = [*UNIT, "black", "white", "square"]


def main(job: Job, max_nodes: int, give_up_after: int | None) -> None:
    moves = job.read("moves")
    solved = by_unit(
        CACHE / job.output("moves"),
        judge_moves,
        moves[MOVE].drop_duplicates(),
        board=job.board,
        max_nodes=max_nodes,
        give_up_after=give_up_after,
        threads=job.threads,
    )
    judged = moves.merge(solved, "left", MOVE)
    rates = blunder_rates(judged)
    job.write("moves", judged)
    job.write("rates", rates, csv="csv")
