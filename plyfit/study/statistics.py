"""The `statistics` section as the rules see it. Making the plan finds its mistakes."""

import logging
import math
import re
import textwrap
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from plyfit.data import COMPUTER, person_of, read_small_table
from plyfit.data.context import some_of
from plyfit.data.summary import grave_notices
from plyfit.errors import InputError, Problem, unknown
from plyfit.games.board import FOUR_IN_A_ROW
from plyfit.measures.participants import own_columns, sheet_names
from plyfit.measures.reference import PAPER_FILE
from plyfit.models import Model
from plyfit.models.formulas import predictors_of
from plyfit.provenance import digest, file_digest
from plyfit.report.effects import effects_asked
from plyfit.report.finished_study import Setup
from plyfit.results.measures import FITTED
from plyfit.stats.settings import Comparison, Mediation, Norms, StatisticsSettings
from plyfit.study.plan import Study

logger = logging.getLogger(__name__)

SECONDS_A_SEARCH = 0.0005
"""For a strong player on a slow node."""
SECONDS_A_POOLED_UNIT = 6.0
USUAL_POSITIONS = 5500
MOST_NOTICES = 40

AnyQuestion = TypeVar("AnyQuestion", Comparison, Mediation, Norms)


class StatisticsPlan:
    """A study's statistics settings, checked against its models, sheet and files."""

    def __init__(self, study: Study) -> None:
        self._config = config = study.config
        self._units = study.units.values()
        self._experiments = sorted({unit.experiment for unit in self._units})
        self.settings = settings = config.statistics
        self._require("experiment", settings.predict, self._experiments, "predict")
        self._require("model", settings.models, study.models, "models")
        self.models = [name for name in study.models if name in (settings.models or study.models)]
        """Those that are simulated and drawn."""
        self.baseline = next(iter(study.models.values())).name
        sheet = sheet_names(study.covariates, study.models.values())
        self._require("column of the sheet", settings.share_columns, sheet, "share_columns")
        self.share_columns = [sheet[name] for name in settings.share_columns]
        self._study: Study = study
        self._sheet: list[str] = list(sheet.values())
        self.comparisons = self._checked(settings.comparisons, "comparisons")
        self.mediations = self._checked(settings.mediations, "mediations")
        self.norms = self._checked(settings.norms, "norms")
        self._check_norms()
        self.questions = StatisticsSettings(
            comparisons=tuple(self.comparisons),
            mediations=tuple(self.mediations),
            norms=tuple(self.norms),
            correction=settings.correction,
        )
        """All that the model of the study depends on."""
        self.compared_models = self.models_of(settings.comparisons)
        """For each comparison, its model as the config names it."""
        self.shows_artefacts = "artefacts" in settings.report_checks
        self.drawn_checks = [name for name in settings.report_checks if name != "artefacts"]
        if self.shows_artefacts and not set(self.compared_models) & set(study.posterior_models):
            cause = "artefacts needs one of statistics.comparisons on a model that has posteriors"
            raise config.error(["statistics", "report_checks"], cause)
        self.anchors = _read_anchors(settings.elo_anchors) if settings.elo_anchors else {}
        strangers = _unknown_anchors(self.anchors, self._units)
        for notice in strangers:
            logger.warning(notice)
        self.max_nodes = config.solver.max_nodes if settings.exact_values else None
        """For the values of the reference positions, if they are to be solved."""
        self.positions_digest = self._positions_digest()
        self.positions_key = digest(self.positions_digest or settings.positions, self.max_nodes)
        self.setup = Setup(
            config.data,
            config.fit,
            settings.model_copy(update={"comparisons": tuple(self.comparisons)}),
            list(study.models),
            study.given_models,
            _first_of([*strangers, *filter(self._may_be_shown, study.inputs.notices)]),
            study.is_demo,
            config.posterior_settings,
            procedures=study.inputs.procedures,
            labels=config.report.labels,
        )
        self._check_report()

    def _check_report(self) -> None:
        models, report = self._study.models.values(), self._config.report
        columns = [*own_columns(models), *self._sheet]
        columns += [str(each) for model in models for each in predictors_of(model.effects)]
        known = [*columns, *(f"{name}.{each}" for name in self._experiments for each in columns)]
        for key in report.labels:
            if key not in known:
                raise self._config.error(["report", "labels", key], unknown("column", key, known))
        panels = effects_asked(self.comparisons)
        for name, figure in report.figures.items():
            for each in figure.names():
                if each not in panels:
                    cause = (
                        unknown("panel", each, panels)
                        if panels
                        else "panels come from statistics.comparisons, which has none"
                    )
                    raise self._config.error(["report", "figures", name, "panels"], cause)

    def _may_be_shown(self, notice: str) -> bool:
        """Notices of the sheet quote its cells. The report has those of the columns in use."""
        if not (sheet := self._config.data.participants) or not notice.startswith(str(sheet)):
            return True
        used = "|".join(re.escape(name.removeprefix("sheet_")) for name in self.settings.columns())
        return bool(re.match(rf"(in )?({used})[ ,]", notice.partition(": ")[2]))

    def _require(self, kind: str, names: Iterable[str], known: Iterable[str], *keys: Any) -> None:
        for name in names:
            if name not in known:
                raise self._config.error(["statistics", *keys], unknown(kind, name, known))

    def models_of(self, questions: Iterable[AnyQuestion]) -> list[str]:
        """Each question's model, as the config names it."""
        return [each.model or next(iter(self._study.models)) for each in questions]

    def _checked(self, questions: Sequence[AnyQuestion], key: str) -> list[AnyQuestion]:
        """The questions with their models named as the tables name them."""
        if questions and self._config.data.as_population:
            cause = "this needs each person's own fit, which data.as_population does not make"
            raise self._config.error(["statistics", key], cause)
        return [self._check(each, key, index) for index, each in enumerate(questions)]

    def _check(self, question: AnyQuestion, *keys: Any) -> AnyQuestion:
        self._require("model", self.models_of([question]), self._study.models, *keys)
        self._require("experiment", filter(None, [question.experiment]), self._experiments, *keys)
        model: Model = self._study.models[self.models_of([question])[0]]
        self._require("column", question.columns(), [*own_columns([model]), *self._sheet], *keys)
        return question.model_copy(update={"model": model.name})

    def _check_norms(self) -> None:
        ids = sorted({f(unit.participant) for unit in self._units for f in (str, person_of)})
        for index, name in enumerate(self.models_of(self.settings.norms)):
            if name not in self._study.posterior_models:
                cause = f"norms need posteriors, and model {name} has none"
                raise self._config.error(["statistics", "norms", index], cause)
            fitted = [*self._study.models[name].names, *FITTED]
            self._require("fitted measure", self.norms[index].measures, fitted, "norms", index)
            self._require("participant", self.norms[index].people, ids, "norms", index)
            if among := [each for each in self.norms[index].columns() if each in fitted]:
                cause = f"{among[0]} is fitted, so it cannot choose or adjust the norms"
                raise self._config.error(["statistics", "norms", index], cause)

    def _positions_digest(self) -> str:
        """Changes with the user's file. A download doesn't count: it appears during a run."""
        config, source = self._config, self.settings.positions
        if source == "paper" and config.board != FOUR_IN_A_ROW:
            cause = f"the paper's positions are on a 9x4 board, not {config.board}: use `simulated`"
            raise config.error(["statistics", "positions"], cause)
        if source in (None, "paper"):
            copy = config.data.pinned_path(PAPER_FILE)
            return file_digest(copy) if copy.parent != config.data.downloads else ""
        if source == "simulated":
            return ""
        if not Path(str(source)).is_file():
            cause = f"'{source}' is not `paper`, `simulated` or a file"
            raise config.error(["statistics", "positions"], cause)
        return file_digest(Path(str(source)))

    def minutes(self, wildcards: Any, attempt: int) -> int:
        """A time limit for simulating one model for everyone. Each retry gets twice as long."""
        settings = self.settings
        a_fold = USUAL_POSITIONS * settings.depth_samples / settings.depth_every
        searches = sum(
            self._config.fit.folds * a_fold + unit.moves * settings.samples for unit in self._units
        )
        return math.ceil(10 + searches * SECONDS_A_SEARCH / 60 / 4) * 2 ** (attempt - 1)

    def megabytes(self, wildcards: Any, attempt: int) -> int:
        """Memory for a job that holds every move's probabilities."""
        return (1500 + self._study.moves // 300) * attempt

    def pooling_minutes(self, wildcards: Any, attempt: int) -> int:
        """A time limit for pooling every model, and reading each question's effects."""
        pools = len(self._study.posterior_models) + len(self.comparisons + self.mediations)
        units = pools * len(self._units) * self._config.posterior_settings.draws / 1000
        return math.ceil(10 + units * SECONDS_A_POOLED_UNIT / 60) * 2 ** (attempt - 1)

    def pooling_megabytes(self, wildcards: Any, attempt: int) -> int:
        draws = len(self._units) * (1000 + self._config.posterior_settings.draws)
        a_model = draws // 2000 + self._study.moves // 150
        return (1500 + len(self._study.posterior_models) * a_model) * attempt


def _first_of(notices: list[str]) -> list[str]:
    """As many as the report has room for."""
    grave = grave_notices(notices, people=1)
    notices = sorted(notices, key=lambda each: each not in grave)
    shown = [textwrap.shorten(each, 500) for each in notices[:MOST_NOTICES]]
    more = len(notices) - len(shown)
    return shown + [f"... and {more} more, which `plyfit check` lists"] * (more > 0)


def _unknown_anchors(anchors: Iterable[str], units: Iterable[Any]) -> list[str]:
    """A notice of the rows that can anchor no one. Levels that no one played are no mistake."""
    known = {unit.participant for unit in units}
    names = [repr(name) for name in anchors if name not in known and not name.startswith(COMPUTER)]
    advice = f"no participant has this id, and a computer's name has the form '{COMPUTER}3'"
    return [f"statistics.elo_anchors, {some_of(names)}: {advice}"] if names else []


def _read_anchors(path: Path) -> dict[str, float]:
    table = read_small_table(path, required=["player", "elo"], numeric=["elo"])
    faults = {
        "a rating is missing": ~table["elo"].map(math.isfinite).astype(bool),
        "this player is already rated above": table["player"].duplicated(),
    }
    problems = [
        Problem(str(path), line, cause)
        for cause, rows in faults.items()
        for line in table.index[rows]
    ]
    if problems:
        raise InputError(problems)
    return dict(zip(table["player"], table["elo"], strict=True))
