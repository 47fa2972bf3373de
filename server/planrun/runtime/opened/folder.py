"""Where an opened folder is, and what it held when planrun last looked."""

import json
import re
from dataclasses import asdict, dataclass, field
from hashlib import sha256

from planrun.repo.checkout import Checkout
from planrun.repo.files import remove
from planrun.runtime.lanes.lane_pool import Lane
from planrun.runtime.lanes.lane_record import read_record
from planrun.runtime.runs.repository import RunHandle
from planrun.store.atomic_write import write_atomically
from planrun.store.locks import Lock
from planrun.store.paths import Paths


@dataclass(frozen=True, slots=True)
class Opening:
    """It is stored beside the folder, as `opened.json`, once the folder is ready."""

    number: int
    """`TaskRun.openings` at the time."""
    base: str
    tree: str
    """The files as they were given, or last saved. Empty if they had more than the run has."""
    conflicts: list[str] = field(default_factory=list)


class OpenedFolder:
    """A lane in all but that it is the person's. `key` is a task's, or None for the run's head."""

    def __init__(self, paths: Paths, checkout: Checkout, run_id: str, key: str | None) -> None:
        folder = paths.opened(run_id) / _name_for(key)
        self.lane = Lane(0, folder, read_record(folder), Lock(-1))
        self.tree = self.lane.tree(checkout)
        self._record = folder / "opened.json"

    @property
    def opening(self) -> Opening | None:
        """None until it is ready, and once the person has deleted it."""
        try:
            return Opening(**json.loads(self._record.read_text())) if self.tree.exists else None
        except FileNotFoundError:
            return None

    def note(self, opening: Opening | None) -> None:
        if opening is None:
            self._record.unlink(missing_ok=True)
        else:
            write_atomically(self._record, json.dumps(asdict(opening)).encode())

    def commits(self) -> tuple[str, str] | None:
        """The base and the tip of the commits that were made here. Only its own git has them."""
        opening = self.opening
        tip = opening and self.tree.private.detached_head_besides(opening.base)
        return (opening.base, tip) if opening and tip else None


def opened_folders(handle: RunHandle) -> dict[str | None, OpenedFolder]:
    """Those that are still there, by their task's key."""
    repository, keys = handle.repository, (k for k, t in handle.state.tasks.items() if t.openings)
    if not repository.paths.opened(handle.id).exists():
        return {}
    found = {
        k: OpenedFolder(repository.paths, repository.checkout, handle.id, k) for k in (None, *keys)
    }
    return {key: folder for key, folder in found.items() if folder.tree.exists}


def delete_opened(handle: RunHandle) -> None:
    """The caller has made sure that they hold nothing unsaved."""
    for folder in opened_folders(handle).values():
        folder.tree.delete()
        remove(folder.lane.folder)


def _name_for(key: str | None) -> str:
    if key is None:
        return "run"
    plain = re.sub(r"[^A-Za-z0-9.]+", "-", key).strip("-.")[:30]
    digest = sha256(key.encode(errors="replace")).hexdigest()[:6]
    return f"task-{plain}" if plain.lower() == key else f"task-{plain}-{digest}"
