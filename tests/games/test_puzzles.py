import pytest

from plyfit.analysis import PuzzleSettings, generate_puzzles
from plyfit.errors import PlyfitError
from plyfit.games import Board
from plyfit.games.board import BoardState
from plyfit.games.notation import parse_position
from plyfit.games.solving import Solver


def moves_needed(state, most):
    """The fewest moves in which the mover forces a win, up to `most`, by trying everything."""
    seat = state.to_move

    def wins(now, moves):
        if now.to_move == seat:
            return moves > 0 and any(wins(now.after(a), moves - 1) for a in now.actions())
        if now.to_move == 1 - seat:
            return moves > 0 and all(wins(now.after(a), moves) for a in now.actions())
        return now.scores()[seat] > now.scores()[1 - seat]

    return next((moves for moves in range(1, most + 1) if wins(state, moves)), None)


@pytest.mark.parametrize("name", ["5x4", "5x4-gravity", "10x3-k3-gravity"])
def test_puzzles_have_one_winning_move_and_the_depth_asked_for(name):
    board, settings = Board.parse(name), PuzzleSettings(depths=(1, 2, 3), count=2, max_nodes=5000)
    puzzles = generate_puzzles(board, settings, seed=1)
    assert puzzles["depth"].tolist() == [1, 1, 2, 2, 3, 3]
    solver = Solver(board, table_mb=1)
    for each in puzzles.to_dict("records"):
        position = (each["black"], each["white"])
        assert parse_position(board, each["position"]) == position
        results = solver.move_results(*position)
        assert [square for square in results if results[square] == 1] == [each["square"]]
        state = BoardState(board, *position, (position[0] | position[1]).bit_count() % 2)
        assert moves_needed(state, 3) == each["depth"]


def test_the_seed_decides_the_puzzles():
    board, settings = Board(9, 4), PuzzleSettings(depths=2, count=2, max_nodes=2000)
    first, again, other = (generate_puzzles(board, settings, seed) for seed in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)


def test_a_depth_that_cannot_be_found_is_reported(caplog, monkeypatch):
    monkeypatch.setattr("plyfit.games.puzzles.PATIENCE", 50)
    board = Board(3, 3, k=3)
    assert generate_puzzles(board, PuzzleSettings(depths=5, count=1), 0).empty
    assert "found only 0 of 1 puzzles of depth 5" in caplog.text
    with pytest.raises(PlyfitError, match="no puzzle on 3x3-k3 has depth 6"):
        generate_puzzles(board, PuzzleSettings(depths=6), 0)
