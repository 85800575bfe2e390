"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from plyfit.errors import PlyfitError

if TYPE_CHECKING:
    from plyfit.study.config import StudyConfig

Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]
Threads = Annotated[int, typer.Option(min=1, max=1024, help="Cores to use.")]
BoardName = Annotated[
    str, typer.Option("--board", help="Columns x rows, as in 9x4, 7x6-gravity or 3x3-k3.")
]
Gravity = Annotated[bool, typer.Option("--gravity", help="Stones fall, as in Connect Four.")]
LineLength = Annotated[
    int | None, typer.Option("--k", "-k", help="Stones in a row that win.", show_default="4")
]
ModelName = Annotated[str, typer.Option("--model", help="A name from `plyfit models`.")]
ModelBoard = Annotated[
    str | None,
    typer.Option("--board", help="As in 9x4 or 7x6-gravity.", show_default="the model's own"),
]
ModelsFile = Annotated[
    Path | None,
    typer.Option(help="Your own models.", show_default="config/models.yaml, if it exists"),
]
Moves = Annotated[Path, typer.Argument(help="A file or folder of moves, in any known format.")]
Experiment = Annotated[str | None, typer.Option(help="Only this experiment.")]
Participant = Annotated[str | None, typer.Option(help="Only this participant.")]
ParamsFile = Annotated[
    Path | None, typer.Option(help="The model's values: JSON by name, or a line of 10 or 58.")
]
Measure = Annotated[
    str,
    typer.Option(
        help="A parameter, or a measure such as planning_depth or foresight.",
        parser=lambda text: "_".join(text.lower().replace("-", " ").split()),
        metavar="NAME",
    ),
]
PilotStudy = Annotated[
    Path | None, typer.Option(help="A finished study, whose people replace the default ones.")
]
PilotExperiment = Annotated[str | None, typer.Option(help="Of the pilot, if it has several.")]
ConfigFile = Annotated[
    Path | None,
    typer.Option("--configfile", help="As for snakemake.", show_default="config/config.yaml"),
]


def study_config(file: Path | None) -> "StudyConfig":
    from plyfit.study.config import DEFAULT_CONFIG, load_config

    if not file and not DEFAULT_CONFIG.exists():
        raise PlyfitError(f"there is no study here ({DEFAULT_CONFIG}). Start one: plyfit init NAME")
    return load_config(file)
