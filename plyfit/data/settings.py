"""The `data` section of a study's config."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from plyfit.data import paths
from plyfit.data.context import RepeatedRows, TimeUnit
from plyfit.data.covariates import EVERY_COLUMN
from plyfit.data.exclusions import Exclusions
from plyfit.data.pinned import PINNED
from plyfit.settings import OneOrMore, Settings

RAW = "data/raw"

ByColumn = Annotated[
    dict[str, Annotated[tuple[Annotated[str, BeforeValidator(str)], ...], OneOrMore]],
    BeforeValidator(lambda given: given if isinstance(given, dict) else {EVERY_COLUMN: given}),
]


class Source(Settings):
    """Where some of a study's moves are. Plain text stands for `path`."""

    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    path: str | None = Field(default=None, min_length=1)
    """A file, a folder or a glob."""
    published: Literal["human-vs-human", "learning", "time pressure"] | None = None
    """An experiment of van Opheusden et al. (2023), in place of `path`."""
    experiment: str | None = None
    """Names the experiment. If the files name experiments, it selects one."""
    condition: str | None = None
    """Names the condition. If the files name conditions, it selects one."""
    time_unit: TimeUnit | None = None
    """The unit of response times, for files that state none."""

    _text_is = "path"

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        if (self.path is None) == (self.published is None):
            raise ValueError("a source needs either `path` or `published`")
        return self

    @property
    def pinned_names(self) -> list[str]:
        return [name for name, each in PINNED.items() if each.experiment == (self.published or "")]


class DataSettings(Settings):
    """A study's moves, its participants, and what to leave out."""

    sources: Annotated[tuple[Source, ...], OneOrMore] = Field(
        default=(Source(path=RAW),), min_length=1
    )
    """Where the moves are: one source or a list."""
    downloads: Path = Path("data/downloads")
    """Where published files are downloaded to, unless there is a copy in data/raw."""
    participants: Path | None = None
    """The participant sheet. If it has rows, only the people in it are kept."""
    id_column: Annotated[tuple[str, ...], OneOrMore] = ()
    """What the column of ids is called in the moves or the sheet, if plyfit does not find it.
    `filename` makes each file of moves one person, and `header` the rows below each header."""
    same_people: bool | None = None
    """Whether an id is one person in all conditions. With `false`, ids get their condition in
    front, as in `patients-1`. By default it is one person, unless the data speak against that."""
    as_population: bool = False
    """Fit everyone of an experiment and condition [as one player](../docs/fitting.md#populations),
    for people who made too few moves to be fitted apart."""
    missing_values: ByColumn = Field(default={})
    """What stands for a missing value in the sheet or a predictor, as in `{age: [999, -99]}`.
    A plain list holds for every column."""
    real_values: ByColumn = Field(default={})
    """Likewise, the values that look like such codes or like mistakes, but are meant."""
    repeated_rows: RepeatedRows = "refuse"
    """What to do with a block of moves that repeats earlier ones with their times."""
    skip_illegal: bool = False
    """Leave out and list illegal moves, rather than stop at them."""
    expected_games: int | None = Field(default=None, ge=1)
    """Flag those who finished fewer games. By default: what most people finished."""
    exclude: Exclusions = Exclusions()
    snapshot: dict[str, int] = Field(default={})
    """For each database of plyfit's task, by its own id, the last event to read. The workflow
    fills this in as it starts, so that the server can go on running."""

    @property
    def pinned_names(self) -> list[str]:
        """The downloads that the sources need."""
        return [name for source in self.sources for name in source.pinned_names]

    def pinned_path(self, name: str, root: Path = Path()) -> Path:
        """Where a pinned file is, or will be once it is fetched."""
        copy = root / RAW / name
        return copy if copy.exists() else root / self.downloads / name

    def files(self, root: Path = Path()) -> list[Path]:
        """Every file that the dataset depends on. Downloads may not be there yet."""
        files = [self.pinned_path(name, root) for name in self.pinned_names]
        for source in self.sources:
            if source.path is not None:
                files += paths.find_files(root / Path(source.path).expanduser())
        return files + ([root / self.participants] if self.participants else [])
