"""Parameters that vary from move to move, and the predictors that they vary with."""

import math
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

import plyfit
from plyfit.data import suited_to, with_predictors
from plyfit.errors import PlyfitError
from plyfit.fitting import simulate_moves
from plyfit.games.board import FOUR_IN_A_ROW, Board
from plyfit.measures.depth_curves import depth_curves
from plyfit.models import Positions, get_model
from plyfit.models.builtin import BUILT_IN
from plyfit.models.declaration import Declaration
from plyfit.models.positions import HABITS, LAST_MOVE, OWN_LAST_MOVE
from plyfit.seeds import derive_seed

SHORT = {"stopping_prob": 0.1, "depth": 2}


def declare(*formulas, base="main", **keys):
    return Declaration(formulas=list(formulas), **keys).build("mine", get_model(base))


def start_of(model):
    return model.start | {name: value for name, value in SHORT.items() if name in model.names}


@pytest.fixture(scope="module")
def moves(random_positions):
    positions = random_positions(FOUR_IN_A_ROW, 11, seed=4)
    black, white = (np.append(side, np.uint64(0)) for side in (positions.black, positions.white))
    square = Positions.from_bitboards(black, white).legal_moves(FOUR_IN_A_ROW).argmax(axis=1)
    return pd.DataFrame({"black": black, "white": white, "square": square}).assign(
        experiment="", participant="ann", condition="", load=[3, 5] * 6
    )


def centred(moves, formula):
    model = declare(f"stopping_prob ~ {formula}")
    return with_predictors(moves, model)[model.columns[0]].tolist()


def moved(parameter, value, shift):
    if parameter.domain[0] < 0:
        return value + shift
    return expit(logit(value) + shift) if parameter.domain[1] == 1 else value * math.exp(shift)


def every_parameter():
    bases = {}
    for model in BUILT_IN.values():
        if not model.effects:
            bases = dict.fromkeys(model.names, model.name) | bases
    return [*bases.items(), ("stopping_prob", "ninarow"), ("stopping_prob", "mcts")]


@pytest.mark.parametrize(("name", "base"), every_parameter())
def test_each_move_is_played_as_by_the_plain_model_with_that_moves_value(moves, name, base):
    plain, model = get_model(base), declare(f"{name} ~ load", base=base)
    values, parameter = start_of(plain), plain.parameters[plain.names.index(name)]
    earlier = dict.fromkeys([LAST_MOVE, OWN_LAST_MOVE], 13) | dict.fromkeys(HABITS, moves["square"])
    positions = Positions.of(with_predictors(moves.assign(**earlier), model))
    policy = model.policy(values | {f"{name}_by_load": 0.6})
    found = policy.simulate(positions, 8, 1, threads=2)
    for first, shift in enumerate((-0.6, 0.6)):
        shifted = plain.policy(values | {name: moved(parameter, values[name], shift)})
        expected = shifted.simulate(positions[first::2], 8, 1)
        assert (found.counts[first::2] == expected.counts).all()
        assert (found.iterations[first::2] == expected.iterations).all()


def test_every_way_of_sampling_uses_each_moves_value(moves):
    main, model = get_model("main"), declare("stopping_prob ~ load")
    positions = Positions.of(with_predictors(moves, model))
    policy = model.policy(start_of(model) | {"stopping_prob_by_load": 1})
    policy = pickle.loads(pickle.dumps(policy))
    plain = main.policy(start_of(main) | {"stopping_prob": expit(logit(0.1) + 1)})
    squares = plain.simulate(positions, 1, 7).counts.argmax(axis=1)
    for method, arguments, result in [
        ("count_hits", (30, 1), "hits"),
        ("likelihood", (3, 1), "nll"),
    ]:
        found, expected = (
            getattr(getattr(each, method)(positions, squares, *arguments), result)
            for each in (policy, plain)
        )
        assert found[1::2] == pytest.approx(expected[1::2])
        assert found[::2] != pytest.approx(expected[::2])


@pytest.mark.parametrize("preset", ["fast", "demo"])
def test_a_fit_finds_that_load_makes_someone_lapse(moves, preset):
    model = declare("lapse_rate ~ load")
    values = start_of(model) | {"stopping_prob": 0.5, "lapse_rate": 0.3, "lapse_rate_by_load": 1.2}
    many = pd.concat([moves[:10]] * 20, ignore_index=True)
    played = simulate_moves(many, model, values, 1)
    frozen = {name: each for name, each in values.items() if "lapse" not in name}
    found = plyfit.fit(played, model, preset, fold=0, frozen=frozen, effort=0.2).fits
    assert 0.7 < found["lapse_rate_by_load"].item() < 1.7
    assert 0.2 < found["lapse_rate"].item() < 0.4


def test_an_intercept_alone_is_the_plain_model():
    assert declare("stopping_prob ~ 1").fingerprint() == get_model("main").fingerprint()


def test_positions_that_are_no_ones_are_searched_at_the_predictors_means(moves):
    main, model = get_model("main"), declare("stopping_prob + w_three ~ load")
    steep = model.policy(model.start | {"stopping_prob_by_load": 3, "w_three_by_load": 3})
    reference = Positions.of(moves[["black", "white"]])
    found, expected = (each.simulate(reference, 5, 1) for each in (steep, main.policy(main.start)))
    assert (found.depth == expected.depth).all()
    with pytest.raises(PlyfitError, match="move's load: pass the moves through"):
        steep.simulate(Positions.of(moves), 1, 1)


def test_stones_come_from_the_position_itself(moves):
    model = declare("stopping_prob ~ stones")
    values = start_of(model) | {"stopping_prob_by_stones": 0.25}
    found = plyfit.simulate(moves[-1:][["black", "white"]], model, values, samples=30)
    values = start_of(get_model("main")) | {"stopping_prob": expit(logit(0.1) - 12 * 0.25)}
    assert found.equals(plyfit.simulate(moves[-1:], "main", values, samples=30))


def test_a_fold_is_scored_around_the_mean_of_all_of_a_persons_moves(moves):
    model = declare("stopping_prob ~ load")
    table = moves.assign(fold=[1, 2] * 6)  # so that load never changes within a fold

    def losses(coefficient):
        values = start_of(model) | {"stopping_prob_by_load": coefficient, "lapse_rate": 0.3}
        fits = table[:2].drop(columns=["black", "white", "square"]).assign(**values)
        return plyfit.score(table, model, fits=fits, repeats=2).nll_per_move

    assert losses(4) != losses(0)


@pytest.mark.parametrize(
    ("formula", "cells"),
    [
        ("Load", [0, 1]),
        ("load", [False, True]),
        ("load", ["No", " TRUE"]),
        ("load", ["1.50", "2.50"]),
        ("load", ["0,5", "1,500"]),
        ("C(load, low)", ["Low ", "high"]),
        ("C(load, 2)", [2.0, 7.0]),
        ("log(load)", [2, 2 * math.e]),
    ],
)
def test_a_predictor_as_people_type_it(moves, formula, cells):
    assert centred(moves.assign(load=cells * 6), formula) == pytest.approx([-0.5, 0.5] * 6)


@pytest.mark.parametrize(
    ("formula", "cells", "message"),
    [
        ("laod", [0, 1], "column.*'laod'.*load"),
        ("load", [1, 1], "load never changes within a person"),
        ("load", [0.1, 0.1], "load never changes within a person"),
        ("load", [1, None], "load is missing for 6 moves of participant 'ann'"),
        ("load", ["low", "high"], r"'low', which is not a number.*C\(load, 'low'\)"),
        ("load", ["1,500", "2,250"], "may have decimals or a thousands separator"),
        ("C(load, none)", ["low", "high"], "value 'none'"),
        ("C(load, a)", ["a", "b", "c"], "compares two values"),
        ("log(load)", [0, 1], "cannot be taken where load is 0"),
        ("after_loss", [0, 1], "needs each move's game"),
        ("opponent_level", [0, 1], "needs each move's opponent"),
    ],
)
def test_a_predictor_that_cannot_be_used_is_refused_before_any_fit(moves, formula, cells, message):
    with pytest.raises(PlyfitError, match=message):
        plyfit.fit(moves.assign(load=(cells * 6)[:12]), declare(f"stopping_prob ~ {formula}"))


def test_each_person_has_their_own_mean_and_one_who_never_varies_is_named(moves, caplog):
    table = moves.assign(participant=["ann"] * 6 + ["bob"] * 6, load=[0, 200] * 3 + [7] * 6)
    assert centred(table, "load") == [-100, 100] * 3 + [0] * 6
    model = suited_to(table, declare("stopping_prob ~ load"))
    assert "never changes for participant 'bob'" in caplog.text
    assert model.parameters[-1].plausible == (-0.012, 0.012)
    assert suited_to(moves, model) is model


@pytest.mark.parametrize("name", ["9x4", "7x6-gravity"])
def test_a_threat_is_a_win_at_once_for_either_player(name, random_positions):
    positions = random_positions(board := Board.parse(name), 60, seed=2)
    table = pd.DataFrame({"black": positions.black, "white": positions.white})
    states = [board.state(*each) for each in table.to_numpy().tolist()]
    expected = np.array([bool(each.threats(0) or each.threats(1)) for each in states])
    found = with_predictors(table, declare("lapse_rate ~ threat").on(board))["centred threat"]
    assert expected.any() and found.tolist() == pytest.approx(expected - expected.mean())


def test_the_last_game_is_the_persons_last_in_any_condition(moves):
    table = moves[:6].assign(
        game=[2, 1, 3, 4, 5, 6],
        condition=["a", "b"] * 3,
        outcome=["loss", "win", "draw", "win", "loss", "win"],
        opponent=[f"computer {level}" for level in (1, 9, 2, 9, 6, 9)],
    )
    thirds = [2 / 3, 0, -4 / 3, 0.5, 2 / 3, -0.5]  # of 1, none, -1, 0, 1, -1
    assert centred(table, "last_outcome") == pytest.approx(thirds)
    assert centred(table, "after_loss") == pytest.approx([-1 / 3, 0, 2 / 3, -0.5, -1 / 3, 0.5])
    assert centred(table, "opponent_level") == [-2, 0, -1, 0, 3, 0]


def test_coefficients_are_named_and_can_be_adjusted_or_frozen(moves):
    model = declare(
        "stopping_prob ~ load * stones + I(stones^2)",
        parameters={"stopping_prob_by_load": {"bounds": [0, 0.5]}},
        freeze={"stopping_prob_by_stones": 0.1},
    )
    suited = suited_to(moves.assign(load=moves["load"] * 100), model)
    assert {each.name: each.bounds for each in suited.parameters[10:]} == {
        "stopping_prob_by_load": (0, 0.5),
        "stopping_prob_by_stones_2": (-0.048, 0.048),
        "stopping_prob_by_load_by_stones": (-0.0056, 0.0056),
    }
    assert Declaration(formulas="stopping_prob ~ 1").build("again", model).effects == ()


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("stoping_prob ~ load", "parameter 'stoping_prob'.*stopping_prob"),
        ("stopping_prob", "is not a formula"),
        ("log(stopping_prob) ~ load", "write only stopping_prob"),
        ("stopping_prob ~ __import__('os')", "a formula knows"),
        ("stopping_prob ~ poly(load, 2)", r"load \+ I\(load\^2\)"),
        ("stopping_prob ~ square", "the move itself"),
    ],
)
def test_a_wrong_formula_is_reported_with_its_line(tmp_path, formula, message):
    (path := tmp_path / "models.yaml").write_text(f'mine:\n  formulas: ["{formula}"]\n')
    with pytest.raises(PlyfitError, match=f"line 2.*{message}"):
        get_model("mine", models_file=path)


def test_depth_falls_along_a_predictor_that_makes_people_stop(moves):
    main, model = get_model("main"), declare("stopping_prob ~ load")
    values = start_of(model) | {"stopping_prob_by_load": 1}
    fits = moves[:1].assign(model="mine", fold=0, **values)
    reference = moves[["black", "white"]].assign(value=np.nan)
    curve = depth_curves(fits, moves, model, reference).set_index("value")["planning_depth"]
    for load, shift in [(3, -1), (5, 1)]:
        plain = main.policy(start_of(main) | {"stopping_prob": expit(logit(0.1) + shift)})
        expected = plain.simulate(Positions.of(reference), 50, derive_seed(0, "depth curves"))
        assert curve[load] == pytest.approx(expected.depth.mean())
