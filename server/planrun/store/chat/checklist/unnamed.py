"""Gives each chat that names no conversation a checklist that no other chat is using."""

import sys
from hashlib import sha256
from itertools import chain, count
from pathlib import Path

from planrun.store.chat.folders import located, make_ignored
from planrun.store.locks import Lock

DEFAULT = "default"


class UnnamedConversation:
    """`default` belongs to the first agent that uses it. The others have `default-<agent>`.

    A conversation is held for as long as its server lives, so a second chat of the same agent gets
    a numbered one.
    """

    def __init__(self, root: Path, agent: str) -> None:
        self._folder, self._agent = located(root, "planner", "chats"), agent
        make_ignored(self._folder.parent)
        self._folder.mkdir(exist_ok=True)
        self._root = root
        self._lock: Lock | None = None
        numbered = (f"{DEFAULT}-{agent}-{number}" for number in count(2))
        names = chain([DEFAULT, f"{DEFAULT}-{agent}"], numbered)
        self.name = next(name for name in names if self._take(name))

    def release(self) -> None:
        if self._lock:
            self._lock.release()

    def others(self) -> list[str]:
        """The conversations that other chats of this agent have had."""
        records = (file.read_text("utf-8").partition("\n") for file in self._folder.glob("*"))
        own = (name for agent, _, name in records if agent == self._agent)
        return sorted(name for name in own if name != self.name)

    def _take(self, name: str) -> bool:
        file = located(self._root, "planner", "chats", sha256(name.encode()).hexdigest()[:16])
        record = f"{self._agent}\n{name}"

        def is_anothers() -> bool:
            return file.exists() and file.read_text("utf-8") not in ("", record)

        if is_anothers():
            return False
        if sys.platform != "win32":
            if (lock := Lock.try_take(file)) is None:
                return False
            if is_anothers():
                lock.release()
                return False
            self._lock = lock
        # In place, since the lock is on this very file.
        file.write_text(record, "utf-8")
        return True
