"""What is known of a lane. It is stored beside the lane, as `lane.json`."""

import json
from dataclasses import asdict, dataclass, field
from hashlib import sha256
from pathlib import Path

from planrun.repo import untracked
from planrun.repo.git import Git
from planrun.store.atomic_write import write_atomically

Stamps = dict[str, str]
"""By path, what tells a file from a later version of it."""


@dataclass
class LaneRecord:
    lease: str | None = None
    """The effect that may be writing there. It outlasts a crash, as a lock would not."""
    quarantined: bool = False
    setup: str | None = None
    copied: Stamps = field(default_factory=dict)
    """The user's files that `copy` brought in, and the documents that a worker was lent."""
    made: Stamps = field(default_factory=dict)
    """The untracked files that setup made, and its package folders."""
    built: Stamps = field(default_factory=dict)
    """The files that this run's shell steps made and no commit holds."""
    packages: str | None = None
    """The fingerprint of its package folders after setup."""
    sources: list[str] = field(default_factory=list)
    """The folders that setup installed as copies."""
    builders: list[str] = field(default_factory=list)
    """The tasks that ended here while it had `built` files. Their dependants get those anywhere."""
    run: str | None = None
    task: str | None = None
    """The last one that was here."""
    inherited: bool = False
    """From another run, whose `built` files are still to be cleared away."""
    installed: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    unignored: dict[str, str] = field(default_factory=dict)
    """The first release stored these three, with no stamps. `take_stock` converts them."""

    @property
    def placed(self) -> Stamps:
        return self.made | self.built | self.copied

    @property
    def not_to_add(self) -> list[str]:
        """What a worker's `git add` should pass over: copied files, and setup's folders."""
        return [*self.copied, *(path for path in self.made if path.endswith("/"))]

    def unchanged(self, root: Path) -> set[str]:
        """The placed files that are as they were put there."""
        placed = self.placed
        return {path for path, now in untracked.stamps(root, placed).items() if now == placed[path]}

    def restamp(self, root: Path) -> bool:
        """Takes the placed files as they are now. Says whether any has changed."""
        before = self.placed
        for stamps in (self.made, self.built, self.copied):
            stamps.update(untracked.stamps(root, stamps))
        return self.placed != before

    def forget_files(self) -> None:
        self.setup, self.copied, self.made, self.built, self.builders = None, {}, {}, {}, []
        self.installed, self.outputs, self.unignored = [], [], {}

    def take_stock(self, git: Git) -> list[str]:
        """Stamps the files under the paths that an earlier release recorded.

        Gives those that shell steps built, of which that release kept no copy.
        """
        if not (self.installed or self.outputs):
            return []
        found = untracked.survey(git)
        ignored = untracked.ignore_rules(git, found.files)
        for path in (*found.files, *found.repositories):
            file = git.folder / path
            digest = sha256(file.read_bytes()).hexdigest() if file.is_file() else ""
            if path in ignored or digest == self.unignored.get(path, ""):
                for paths, stamps in ((self.installed, self.made), (self.outputs, self.built)):
                    if untracked.is_under(path, paths):
                        stamps |= untracked.stamps(git.folder, [path])
        self.installed, self.outputs, self.unignored = [], [], {}
        return [path for path in self.built if path in found.files and not path.endswith("/")]


def read_record(folder: Path) -> LaneRecord:
    try:
        return LaneRecord(**json.loads((folder / "lane.json").read_text()))
    except FileNotFoundError:
        return LaneRecord()
    except (ValueError, TypeError):
        return LaneRecord(quarantined=True)


def write_record(folder: Path, record: LaneRecord) -> None:
    write_atomically(folder / "lane.json", json.dumps(asdict(record)).encode())
