"""Plain file operations in a working folder."""

import shutil
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path


def digests(root: Path, paths: Iterable[str]) -> dict[str, str]:
    """A digest of each file's content. It is empty for what is not a file."""
    files = {path: root / path for path in paths}
    return {p: sha256(f.read_bytes()).hexdigest() if f.is_file() else "" for p, f in files.items()}


def set_aside(root: Path, paths: Iterable[str], into: Path) -> None:
    """Moves files out of `root`, to the same paths under `into`."""
    for path in paths:
        target = into / path
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(root / path, target)
