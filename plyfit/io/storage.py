"""Writing files whole or not at all."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def atomic_path(path: str | Path) -> Iterator[Path]:
    """Yield a temporary path, which takes the place of `path` only if the block succeeds.

    A file that is replaced keeps its mode, its owner and any symbolic link to it.
    """
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".partial-{uuid.uuid4().hex[:12]}{target.suffix}")
    old = target.stat() if target.is_file() else None
    try:
        if old:
            partial.touch(0o600)
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        if old:
            for owner in -1, old.st_uid:  # Only root may give a file away.
                with suppress(OSError):
                    os.chown(partial, owner, old.st_gid)
            partial.chmod(old.st_mode)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def write_file(content: str | bytes, path: str | Path) -> None:
    """Text is written as UTF-8."""
    with atomic_path(path) as partial:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)
