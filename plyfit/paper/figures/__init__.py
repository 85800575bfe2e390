"""The figures of van Opheusden et al., Nature 618 (2023), drawn from a study's tables."""

from collections.abc import Callable

from plyfit.paper.figures.drawn import Drawn
from plyfit.paper.figures.extended import extended_1, extended_2, extended_3, extended_4, extended_5
from plyfit.paper.figures.model import figure_1
from plyfit.paper.figures.results import figure_2, figure_3

FIGURES: dict[str, Callable[..., Drawn]] = {
    draw.__name__: draw
    for draw in (
        *(figure_1, figure_2, figure_3),
        *(extended_1, extended_2, extended_3, extended_4, extended_5),
    )
}
"""By name. Each takes the tables that its arguments are named after."""
