"""Models by name: the built-in ones, and a study's own."""

import re
from pathlib import Path

from pydantic import ValidationError

from plyfit.errors import InputError, PlyfitError, unknown
from plyfit.games.board import Board
from plyfit.io.config_file import read_document
from plyfit.models.builtin import BUILT_IN
from plyfit.models.declaration import Declaration, Mistake, misfit
from plyfit.models.model import Model
from plyfit.models.search import TreeSearch
from plyfit.settings import mistakes

DEFAULT_MODELS_FILE = Path("config/models.yaml")


def all_models(models_file: str | Path | None = None) -> dict[str, Model]:
    """The built-in models, then those of `models_file` (config/models.yaml, if it exists)."""
    if models_file is None and not DEFAULT_MODELS_FILE.exists():
        return dict(BUILT_IN)
    return _read_models(Path(models_file or DEFAULT_MODELS_FILE))


def get_model(
    name: str, board: Board | None = None, models_file: str | Path | None = None
) -> Model:
    """The model called `name`, on `board` if one is given and otherwise on its own."""
    models = BUILT_IN if name in BUILT_IN and models_file is None else all_models(models_file)
    if name not in models:
        raise PlyfitError(unknown("model", name, models))
    return on_board(models[name], board)


def on_board(model: Model, board: Board | None) -> Model:
    """The model on another board, if one is given and the model's features fit on it."""
    if board is None:
        return model
    model = model.on(board)
    for group in model.planner.groups if isinstance(model.planner, TreeSearch) else ():
        if cause := misfit(group, board):
            raise PlyfitError(f"model {model.name}: {cause}")
    return model


def _read_models(path: Path) -> dict[str, Model]:
    document = read_document(path)
    models, problems, broken = dict(BUILT_IN), [], set()
    for name, given in document.values.items():
        try:
            declaration = Declaration.model_validate(given or {})
            if declaration.base not in broken:
                models[name] = _build(name, declaration, models, path.parent)
                continue
        except ValidationError as error:
            problems += [document.problem([name, *keys], cause) for keys, cause in mistakes(error)]
        except Mistake as error:
            problems.append(document.problem([name, *error.keys], error.cause))
        broken.add(name)
    if problems:
        raise InputError(problems)
    return models


def _build(name: str, declaration: Declaration, earlier: dict[str, Model], folder: Path) -> Model:
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,63}", name):
        raise Mistake("a model's name has small letters, digits and _, and starts with a letter")
    if name in earlier or name == "uct":
        raise Mistake("a built-in model has this name: choose another")
    if declaration.base not in earlier:
        raise Mistake(unknown("model", declaration.base, earlier), "base")
    return declaration.build(name, earlier[declaration.base], folder)
