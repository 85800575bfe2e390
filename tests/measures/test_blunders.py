import numpy as np
import pandas as pd

from plyfit.analysis import blunder_rates, exact_values, judge_moves, paper_positions
from plyfit.games import FOUR_IN_A_ROW, Board

TIC_TAC_TOE = Board(3, 3, k=3)


def moves_of(game, players):
    stones, rows = [0, 0], []
    for turn, square in enumerate(game):
        rows.append(("e", players[turn % 2], "", *stones, square))
        stones[turn % 2] |= 1 << square
    columns = ["experiment", "participant", "condition", "black", "white", "square"]
    return pd.DataFrame(rows, columns=columns).astype({"black": "uint64", "white": "uint64"})


# Bob's edge loses to the centre. Ann's opposite edge gives the win away, and her corner the draw:
# it forces the block that gives Bob two threats.
MOVES = moves_of([4, 1, 7, 6, 8, 0, 2, 3], ["ann", "bob"])


def test_blunders_are_moves_that_lower_the_result():
    judged = judge_moves(MOVES, TIC_TAC_TOE, 10_000)
    assert judged["result_before"].tolist() == [0, 0, 1, 0, 0, 1, -1, 1]
    assert judged["result_after"].tolist() == [0, -1, 0, 0, -1, 1, -1, 1]
    assert judged["blunder"].tolist() == [0, 1, 1, 0, 1, 0, 0, 0]

    rates = blunder_rates(judged).set_index("participant")
    columns = ["moves", "solved_share", "blunder_rate", "wins_given_away", "draws_given_away"]
    assert rates.loc["ann", columns].tolist() == [4, 1, 0.5, 1, 1]
    assert rates.loc["bob", columns].tolist() == [4, 1, 0.25, 0, 1]


def test_unsolved_moves_count_in_the_share_and_not_in_the_rate():
    moves = moves_of([13, 0, 14, 35, 12, 11, 15], ["ann", "bob"])
    judged = judge_moves(moves, FOUR_IN_A_ROW, 50)
    assert judged["blunder"].isna()[0]
    assert judged["blunder"].iloc[-3:].tolist() == [0, 0, 0]
    ann = blunder_rates(judged).iloc[0]
    assert 0.5 <= ann["solved_share"] < 1
    assert ann["blunder_rate"] == 0


def test_a_person_is_judged_alike_whoever_else_is_there():
    moves = moves_of([13, 22, 21, 5, 12, 11, 30, 3, 20, 4], ["ann", "bob"])
    together = judge_moves(moves, FOUR_IN_A_ROW, 3000, threads=2)
    alone = judge_moves(moves[moves["participant"] == "bob"][::-1], FOUR_IN_A_ROW, 3000)
    assert 0 < alone["blunder"].count() < len(alone)
    pd.testing.assert_frame_equal(together.loc[alone.index], alone)


def test_exact_values_keep_the_rows_and_mark_the_unsolved():
    positions = pd.DataFrame({"black": [0, 7, 7 << 10, 7], "white": [0, 7 << 27, 5, 7 << 27]})
    values = exact_values(positions, FOUR_IN_A_ROW, 100)["value"]
    np.testing.assert_array_equal(values, [np.nan, 1, -1, 1])


def test_the_papers_decided_values_are_exact(reference_dir):
    paper = paper_positions(reference_dir / "data")
    paper = paper[(paper["value"] != 0) & (np.bitwise_count(paper["black"] | paper["white"]) > 12)]
    agree = exact_values(paper, FOUR_IN_A_ROW, 10**6)["value"] == paper["value"]
    assert len(paper) > 500
    assert agree.all()
