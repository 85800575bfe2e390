"""Searches compiled to WebAssembly, which choose the same moves in a browser as they do here."""

import math
import subprocess
import sys
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plyfit.engine._native import ffi
from plyfit.engine.binding import Geometry, c_board
from plyfit.engine.search import NativeSearch
from plyfit.errors import PlyfitError

_PACKAGE = Path(__file__).parents[1]
_PACKAGED = _PACKAGE / "packaged" / "engine"
_SOURCES = _PACKAGED if _PACKAGED.is_dir() else _PACKAGE.parent / "engine"
_RUNTIME = Path(__file__).with_name("wasm_runtime.c")

# The target lends only its headers. Browsers have had these instructions since 2021.
_COMPILE = "cc -c -target wasm32-wasi -mcpu=mvp+bulk_memory -std=c11 -O2 -DNDEBUG -ffp-contract=off"
_LINK = "wasm-ld --no-entry --strip-all --stack-first -z stack-size=1048576 -o players.wasm"


def compile_searches(
    board: Geometry, features: NDArray[np.void], searches: Sequence[NativeSearch]
) -> bytes:
    """A module with no imports, whose `move(number, black, white, seed)` runs one of `searches`.

    All of them must use these `features`.
    """
    if not find_spec("ziglang"):
        raise PlyfitError(
            "the browser's opponent is compiled with Zig, which is not installed. "
            "Run `pip install ziglang`, or install plyfit with its extra `experiment`"
        )
    sources = [_RUNTIME, _SOURCES / "grid.c", *sorted(_SOURCES.glob("search/*.c"))]
    with TemporaryDirectory() as folder:
        header = "\n".join(_declarations(board, features, searches))
        Path(folder, "players.h").write_text(header, encoding="utf-8")
        objects = [f"{source.stem}.o" for source in sources]
        for source, made in zip(sources, objects, strict=True):
            _zig(folder, *_COMPILE.split(), "-I", _SOURCES, "-I", ".", source, "-o", made)
        _zig(folder, *_LINK.split(), *objects)
        return Path(folder, "players.wasm").read_bytes()


def _zig(folder: str, *arguments: str | Path) -> None:
    command = [sys.executable, "-m", "ziglang", *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        raise PlyfitError(f"Zig could not compile the browser's opponent:\n{done.stderr}")


def _declarations(
    board: Geometry, features: NDArray[np.void], searches: Sequence[NativeSearch]
) -> Iterator[str]:
    """C that holds what the native engine is given. Fields go by name: pointers differ in size."""
    yield '#include "grid.h"\n#include "search/api.h"'
    yield f"static const pf_board board = {_literal(c_board(board))};"
    laid = ffi.from_buffer("pf_feature[]", features)
    yield f"static const pf_feature features[] = {_literal(laid)};"
    arrays: dict[tuple[str, bytes], str] = {}
    models = []
    for search in searches:
        named = {"kernel": "PF_PORTABLE", "layout": "0"}
        for field, array in search._arrays.items():
            kind = ffi.typeof(array).item.cname
            if (key := (kind, bytes(ffi.buffer(array)))) not in arrays:
                arrays[key] = f"{field}_{len(arrays)}"
                yield f"static const {kind} {arrays[key]}[] = {_literal(array)};"
            named[field] = arrays[key]
        models.append(_literal(search._model[0], **named))
    yield f"static const pf_model models[] = {{{', '.join(models)}}};"


def _literal(value: Any, **named: str) -> str:
    """A C initialiser of exactly this value. A struct's `named` fields get that text instead."""
    if isinstance(value, float):
        return value.hex() if math.isfinite(value) else f"({math.copysign(1, value)} / 0.0)"
    if isinstance(value, int):
        return f"{value}u" if value >= 2**63 else str(value)
    kind = ffi.typeof(value)
    if kind.kind in ("pointer", "function") and not value:
        return "0"
    if kind.kind == "array":
        return f"{{{', '.join(map(_literal, value))}}}"
    fields = (f".{n} = {named.get(n) or _literal(getattr(value, n))}" for n, _ in kind.fields)
    return f"{{{', '.join(fields)}}}"
