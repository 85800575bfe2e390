"""The built-in models, each declared as its change from `main`."""

from dataclasses import replace
from typing import Any

from plyfit.games.board import DIRECTIONS, FOUR_IN_A_ROW
from plyfit.models.features import LINE_GROUPS, PHANTOMS, TRIANGLES, lone_stones
from plyfit.models.formulas import STONES, Effect
from plyfit.models.model import Model
from plyfit.models.parameters import CORNERS, PARAMETERS, weight
from plyfit.models.search import NO_PRUNING, TreeSearch

MAIN = Model(
    name="main",
    description="Best-first search with pruning and feature dropping (van Opheusden et al. 2023)",
    board=FOUR_IN_A_ROW,
    parameters=tuple(PARAMETERS.values())[:10],
    planner=TreeSearch(),
)

UNTIED_GROUPS = tuple(replace(group, weight="") for group in (*LINE_GROUPS, TRIANGLES))
"""Groups with an active and a passive weight for each of UNTIED_KINDS, instead of one weight."""

UNTIED_KINDS = (*(f"{group.name}_{way}" for way in DIRECTIONS for group in LINE_GROUPS), "triangle")

TIED_WEIGHTS = ("passive_scale", *(group.weight for group in LINE_GROUPS))

# The published weights of a model fitted to play well, in the order of UNTIED_KINDS.
_OPTIMAL = {
    "active": (
        0.9226, 1.27156, 8.25592, 20.0, 1.09674, 0.99471, 18.971, 20.0,
        0.92252, 1.29681, 11.21119, 20.0, 1.07646, 1.12544, 14.99773, 20.0, 0.1101,
    ),
    "passive": (
        0.1539, 0.31193, 3.10105, 20.0, 0.40092, 0.20001, 2.55784, 20.0,
        0.21288, 0.21696, 2.49695, 20.0, 0.41468, 0.05742, 2.92455, 20.0, 0.10739,
    ),
}  # fmt: skip
_OPTIMAL_WEIGHTS = {"center_weight": 0.11439} | {
    f"{side}_{kind}": weight
    for side, weights in _OPTIMAL.items()
    for kind, weight in zip(UNTIED_KINDS, weights, strict=True)
}


def _variant(
    name: str,
    description: str,
    *,
    base: Model = MAIN,
    add: str = "",
    remove: str = "",
    fix: dict[str, float] | None = None,
    **planner: Any,
) -> Model:
    model = base.without(*remove.split()).adding(*(PARAMETERS[each] for each in add.split()))
    return replace(
        model.fixing(**fix or {}),
        name=name,
        description=description,
        planner=TreeSearch(**vars(base.planner) | planner),
    )


_NO_TREE = _variant(
    "no_tree",
    "One iteration, and no pruning",
    fix={"stopping_prob": 1, "pruning_threshold": NO_PRUNING},
)
_MCTS = _variant(
    "mcts",
    "Monte Carlo tree search, as published",
    algorithm="mcts",
    remove="pruning_threshold",
    add="exploration",
)

# These three add to `main` the features of Kuperwajs, Schütt and Ma (2023), and nothing else.
_OPENING = _variant(
    "opening_bias",
    "A bonus for each corner on the empty board",
    add=" ".join(f"opening_{corner}" for corner in CORNERS),
)
_DEFENSIVE = _variant(
    "defensive_weight",
    "opening_bias, with an extra weight on the mover's threes",
    base=_OPENING,
    add="defensive_weight",
)
_PHANTOM = _variant(
    "phantom_features",
    "defensive_weight, with a weight for diagonals too short to win",
    base=_DEFENSIVE,
    add="w_phantom",
    groups=(*LINE_GROUPS, PHANTOMS),
)

# That paper's own models, whose baseline is no_passive_scale.
_KUPERWAJS_OPENING = _variant(
    "kuperwajs_opening",
    "The opening bias of Kuperwajs et al. (2023): opening_bias with no passive scale",
    base=_OPENING,
    fix={"passive_scale": 1},
)
_KUPERWAJS_DEFENSIVE = _variant(
    "kuperwajs_defensive",
    "Their defensive weighting: more worth for the mover's threes, and a dropped four is no win",
    base=_KUPERWAJS_OPENING,
    fix={"w_four": 10_000},
    win_value=1000,
).adding(replace(PARAMETERS["defensive_weight"], start=10, bounds=(0, 100), plausible=(5, 50)))
_KUPERWAJS_PHANTOM = _variant(
    "kuperwajs_phantom",
    "Their phantom features: kuperwajs_defensive, with a weight for diagonals too short to win",
    base=_KUPERWAJS_DEFENSIVE,
    add="w_phantom",
    groups=(*LINE_GROUPS, PHANTOMS),
)


_ONES = lone_stones(FOUR_IN_A_ROW.k)
_W_ONE = weight("w_one", "Worth of a single stone on an open line", 0.1, (0, 0.3))


def _local_attention() -> Model:
    """Its parts and the priors of its new parameters come from the learning experiment alone."""
    fading = replace(Effect.on(PARAMETERS["center_weight"], (STONES,)), spread=9.0)
    model = _variant(
        "local_attention",
        "fixed_branching, with attention near the last moves, and open lines worth a little",
        remove="pruning_threshold",
        add="branching near_last_move in_line_with_own_move",
        groups=(*LINE_GROUPS, _ONES),
    ).adding(_W_ONE)
    model = model.with_effects([fading])
    prior = {
        "near_last_move": (-0.3, 2.7),
        "in_line_with_own_move": (-0.2, 0.8),
        "w_one": (-0.1, 0.4),
        fading.name: (-0.09, 0.03),
    }
    return replace(model, prior={**model.prior, **prior})


def _focus_and_habit() -> Model:
    """Its parts and their priors come from the first 15 people of the learning experiment."""
    model = _variant(
        "focus_and_habit",
        "Attends to the last moves and to its own lines, and repeats its openings",
        add="last_move_focus near_last_move habit_rate",
        fix={"branching": 8},
        groups=(*LINE_GROUPS, _ONES),
    ).adding(_W_ONE, replace(PARAMETERS["opponent_scale"], bounds=(0.05, 4), plausible=(0.35, 1)))
    prior = {"near_last_move": (-0.3, 2), "w_one": (-0.15, 0.55), "opponent_scale": (0.22, 1.25)}
    return replace(model, prior={**model.prior, **prior})


FOCUS_AND_HABIT = _focus_and_habit()

_MODELS = (
    MAIN,
    _variant(
        "ninarow",
        "A budget of floor(1/stopping_prob) + 1, as in ninarow until 2025",
        budget="fixed_plus_one",
    ),
    _variant("no_center", "No preference for the centre", fix={"center_weight": 0}),
    *(
        _variant(f"no_{group.name}", f"No weight for group {group.name}", fix={group.weight: 0})
        for group in LINE_GROUPS
    ),
    _variant("no_feature_drop", "No feature is overlooked", fix={"feature_drop": 0}),
    _variant("no_passive_scale", "Both players' features count alike", fix={"passive_scale": 1}),
    _variant("no_pruning", "Every move is kept", fix={"pruning_threshold": NO_PRUNING}),
    _NO_TREE,
    _variant("no_noise", "No noise on gains; exact ties are broken at random", noisy=False),
    _variant("fixed_iterations", "A budget of floor(1/stopping_prob)", budget="fixed"),
    _variant(
        "fixed_branching",
        "Keeps a number of moves, rather than those near the best",
        remove="pruning_threshold",
        add="branching",
    ),
    _variant(
        "fixed_depth",
        "Alpha-beta search to a fixed depth",
        algorithm="fixed_depth",
        remove="stopping_prob",
        add="depth",
    ),
    _variant(
        "tile_drop",
        "Overlooks squares, rather than features",
        remove="feature_drop",
        add="tile_drop",
    ),
    _variant(
        "optimal_weights",
        "The weights of good play, times one scale",
        groups=UNTIED_GROUPS,
        remove=" ".join(TIED_WEIGHTS),
        add="weight_scale",
        fix=_OPTIMAL_WEIGHTS,
    ),
    _MCTS,
    _variant(
        "mcts_balanced",
        "Monte Carlo tree search that treats the colours alike",
        base=_MCTS,
        algorithm="mcts_balanced",
    ),
    _variant(
        "orientation_weights",
        "Vertical and diagonal features have factors of their own",
        add="vertical_scale diagonal_scale",
    ),
    _variant(
        "orientation_drop",
        "A drop rate for each orientation",
        remove="feature_drop",
        add="drop_horizontal drop_vertical drop_diagonal",
    ),
    _variant(
        "type_drop",
        "A drop rate for each group of features",
        remove="feature_drop",
        add="drop_two_connected drop_two_unconnected drop_three drop_four",
    ),
    _variant(
        "opponent_scaling",
        "The opponent's features count more or less than one's own",
        add="opponent_scale",
    ),
    _variant(
        "triangle", "Triangles are features too", add="w_triangle", groups=(*LINE_GROUPS, TRIANGLES)
    ),
    _variant(
        "self_only",
        "no_tree, with no worth for the features of the player not to move",
        base=_NO_TREE,
        fix={"passive_scale": 0},
    ),
    _OPENING,
    _DEFENSIVE,
    _PHANTOM,
    _KUPERWAJS_OPENING,
    _KUPERWAJS_DEFENSIVE,
    _KUPERWAJS_PHANTOM,
    _local_attention(),
    FOCUS_AND_HABIT,
)

BUILT_IN = {model.name: model for model in _MODELS}
