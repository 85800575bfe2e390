from plyfit.games.puzzles import PuzzleSettings, generate_puzzles
from plyfit.study.job import Job


def main(job: Job, settings: PuzzleSettings) -> None:
    puzzles = generate_puzzles(job.board, settings, job.seed)
    job.write("table", puzzles, csv="csv")
