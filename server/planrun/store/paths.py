"""Where everything is kept."""

import os
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import platformdirs

from planrun.store.atomic_write import private_folder
from planrun.store.locks import Lock


@dataclass(frozen=True, slots=True)
class Paths:
    """Where one repository's state is kept. All its worktrees share it."""

    git_dir: Path

    @property
    def root(self) -> Path:
        return self.git_dir / "planrun"

    @property
    def journal(self) -> Path:
        return self.root / "journal.db"

    @property
    def start_lock(self) -> Path:
        return self.root / "start.lock"

    @property
    def worktrees_lock(self) -> Path:
        return self.root / "worktrees.lock"

    @property
    def lanes(self) -> Path:
        """Where new lanes are made."""
        return self.lane_pools[0]

    @property
    def lane_pools(self) -> list[Path]:
        """Every folder that may hold lanes of this repository.

        A space, as in macOS's `Application Support`, breaks Makefiles and node-gyp. The first
        release made its lanes there all the same.
        """
        name = "".join(c for c in self.git_dir.parent.name if c.isascii() and c.isalnum())[:20]
        plain = (Path.home() / ".local" / "state" / "planrun").resolve()
        state = state_folder()
        roots = [plain, state] if " " in str(state) and " " not in str(plain) else [state]
        return [root / "lanes" / f"{name}-{_digest(self.git_dir)[:10]}" for root in roots]

    def opened(self, run_id: str) -> Path:
        """Has the folders that people have opened of a run. No pool of lanes looks there."""
        return self.lanes / "opened" / run_id

    def run(self, run_id: str) -> Path:
        return self.root / "runs" / run_id

    def ignored_list(self, run_id: str) -> Path:
        return self.run(run_id) / "ignored.json"

    def fingerprints(self, run_id: str) -> Path:
        return self.run(run_id) / "fingerprints.json"

    def kept(self, run_id: str) -> Path:
        """Has the files that were left out of the run's commits, until `cleanup`."""
        return self.run(run_id) / "kept"

    def set_aside(self, run_id: str) -> Path:
        """Has the files that were moved out of the checkout. They may be the user's own."""
        return self.run(run_id) / "set-aside"

    def checkout_lock(self, checkout: Path) -> Path:
        return self.root / f"checkout-{_digest(checkout)[:12]}.lock"

    def effect_folder(self, run_id: str, effect_id: int) -> Path:
        return self.run(run_id) / str(effect_id)


def claim_file(plan: Path) -> Path:
    """The lock that an editor holds while it has the plan open, and so makes the ticks."""
    return state_folder() / "claims" / _digest(plan)[:24]


def unsaved_file(plan: Path) -> Path:
    """An editor holds this lock while its buffer of the plan differs from the disk."""
    return claim_file(plan).with_suffix(".unsaved")


def left_unsaved_file(plan: Path) -> Path:
    """Exists while an editor has unsaved text that it would bring back after a restart."""
    return claim_file(plan).with_suffix(".left")


def last_repository_file(plan: Path) -> Path:
    """Names the checkout in which a plan from outside any repository last began a run."""
    return claim_file(plan).with_suffix(".repository")


def owner_id() -> str:
    """A random name for this user on this machine."""
    path = private_folder(state_folder()) / "owner"
    with Lock.take(path.with_suffix(".lock")):
        if not path.exists() or not path.stat().st_size:
            path.write_text(os.urandom(16).hex())
        return path.read_text()


def state_folder() -> Path:
    return platformdirs.user_state_path("planrun").resolve()


def _digest(path: Path) -> str:
    return sha256(os.fsencode(path)).hexdigest()
