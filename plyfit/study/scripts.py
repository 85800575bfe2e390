"""How a rule calls its script.

Snakemake's `script:` fails when Python's path has a space, leaves the log empty, and doesn't notice
an upgrade of plyfit. So rules use `shell:`, with the command and the params made here.
"""

import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from plyfit.provenance import digest, to_json
from plyfit.study.config import StudyConfig
from plyfit.study.layout import SCRIPTS, installation


def shell_command(python: str) -> str:
    """The `shell:` of every rule. -P keeps the study's own folders from hiding Python's modules."""
    quoted = shlex.quote(python).replace("{", "{{").replace("}", "}}")
    return quoted + " -P -m plyfit.study <<< {params.script_call:q} > {log:q} 2>&1"


@dataclass(frozen=True)
class ScriptCaller:
    """Makes a rule's `params:` from the name of its script and the keywords for its `main`."""

    config: StudyConfig
    spreads: Mapping[str, float] = field(default_factory=dict)

    def __call__(self, name: str, /, **keywords: Any) -> dict[str, Callable[..., str]]:
        """`name` is plyfit's script or a path. A keyword may be a function of the wildcards."""
        path = Path(name) if name.endswith(".py") else SCRIPTS / f"{name}.py"
        study = self.config.model_dump(include={"seed", "board"})

        def values(wildcards: Any) -> dict[str, Any]:
            return {
                key: each(wildcards) if callable(each) else each for key, each in keywords.items()
            }

        # Snakemake reruns a job when a param changes, unless the param depends on its files.
        def script_digest(wildcards: Any) -> str:
            return digest(study, values(wildcards), path.read_text("utf-8"), installation())

        def script_call(wildcards: Any, input: Any, output: Any, threads: int) -> str:
            job = study | {
                "input_files": _as_lists(input),
                "output_files": _as_lists(output),
                "wildcards": dict(wildcards.items()),
                "threads": threads,
                "models_file": self.config.models_file,
                "spreads": self.spreads,
            }
            return to_json({"script": path, "job": job, "keywords": values(wildcards)})

        return {"script_digest": script_digest, "script_call": script_call}

    def keyed(self, name: str, /, **keywords: Any) -> dict[str, Callable[..., str]]:
        """For an output whose name holds a key of all that decides it: no param reruns the job."""
        return {"script_call": self(name, **keywords)["script_call"]}


def _as_lists(files: Mapping[str, str | list[str]]) -> dict[str, list[str]]:
    return {
        name: list(map(str, [paths] if isinstance(paths, str) else paths))
        for name, paths in files.items()
        if paths
    }
