import pandas as pd
import pytest

from plyfit.games.board import FOUR_IN_A_ROW
from plyfit.measures.blunders import judge_moves
from plyfit.results.tables import read_table


@pytest.mark.slow
def test_blunder_rates_and_puzzles(lab):
    lab.configure(solver={"max_nodes": 3000}, puzzles={"depths": 2, "count": 2, "max_nodes": 500})
    lab.save(lab.moves_of(["ann", "bob"], games=12))
    lab.run("blunders", "puzzles")
    rates = pd.read_csv("results/blunders/rates.csv")
    assert rates["participant"].tolist() == ["ann", "bob"]
    assert rates["solved_share"].between(0.2, 0.95).all()
    assert 0 < rates["blunder_rate"].mean() < 0.5
    assert pd.read_csv("results/puzzles.csv")["depth"].tolist() == [2, 2]

    lab.save(lab.moves_of(["ann", "bob", "abe"], games=12))
    assert lab.run("blunders").made == {"blunders": 1}
    expected = judge_moves(read_table("results/moves.parquet"), FOUR_IN_A_ROW, 3000)
    pd.testing.assert_frame_equal(read_table("results/blunders/moves.parquet"), expected)
