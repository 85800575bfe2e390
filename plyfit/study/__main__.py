"""Runs one job of the workflow: calls a script's `main`, as the JSON on standard input says."""

import gc
import json
import logging
import os
import runpy
import sys
from typing import Any, get_type_hints

from pydantic import TypeAdapter

from plyfit.errors import PlyfitError


def run(script: str, job: dict[str, Any], keywords: dict[str, Any]) -> None:
    """Call the script's `main`, giving each keyword the type that `main` asks for."""
    from plyfit.study.job import Job

    main = runpy.run_path(script)["main"]
    types = get_type_hints(main, include_extras=True)
    typed = {
        name: TypeAdapter(types.get(name, Any)).validate_python(value)
        for name, value in keywords.items()
    }
    main(TypeAdapter(Job).validate_python(job), **typed)


if __name__ == "__main__":
    # Importing and drawing make a million objects that live on, which need not be swept each time.
    gc.set_threshold(200_000)
    os.environ["MPLBACKEND"] = "Agg"
    logging.basicConfig(format="%(message)s")
    logging.getLogger("plyfit").setLevel(logging.INFO)
    try:
        run(**json.load(sys.stdin))
    except (PlyfitError, OSError) as error:
        sys.exit(f"error: {error}")
    gc.freeze()  # nor at the exit
