"""How much a finished run has stored in the git folder, and how that grows with its tasks."""

from typing import NamedTuple

from tests.benchmarks.figures import row

MOST = 12
"""For ten times the tasks."""


class Stored(NamedTuple):
    """Sizes are in MB of disk, as `du` counts them."""

    loose: float
    objects: float
    """Loose and packed."""
    packs: int
    records: float
    """All of `.git/planrun`."""
    whole: float


def stored_by(project):
    git_dir = project.root / ".git"
    return Stored(
        loose=_mb(git_dir.glob("objects/??/*")),
        objects=_mb(git_dir.glob("objects/*/*")),
        packs=len(list(git_dir.glob("objects/pack/*.pack"))),
        records=_mb(git_dir.glob("planrun/**/*")),
        whole=_mb(git_dir.glob("**/*")),
    )


def _mb(paths):
    return sum(path.lstat().st_blocks for path in paths) * 512 / 1e6


def print_growth(short, long):
    """Of what 200 tasks and 2,000 have stored."""
    row("Git's objects after 2,000 tasks, and after 200", long.objects, short.objects, "MB", MOST)
    print(
        f"Of those, loose: {long.loose:.2f} MB against {short.loose:.2f} MB. "
        f"Packs: {long.packs} against {short.packs}"
    )
    row("Their `.git/planrun`", long.records, short.records, "MB")
    row("All of their `.git`", long.whole, short.whole, "MB")
