"""The files that the `copy` setting names."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

_STARS = re.compile(r"\*{2,}")


def files_to_copy(checkout: Path, patterns: Iterable[str]) -> Iterator[Path]:
    """The paths that match, but never `.git`, which would replace the lane's own."""
    for pattern in patterns:
        # Before Python 3.13, `glob` refuses a `**` that is only part of a name.
        parts = [p if p == "**" else _STARS.sub("*", p) for p in PurePosixPath(pattern).parts]
        for path in checkout.glob("/".join(parts) or "*"):
            if path.relative_to(checkout).parts[:1] != (".git",):
                yield path
