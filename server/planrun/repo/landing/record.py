"""What the checkout held before git began to write a landing into it."""

import json
import shlex
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from planrun.flush import flush_path
from planrun.repo.landing.checkout_files import stamp_of
from planrun.repo.trees import Blob


@dataclass(frozen=True, slots=True)
class LandingRecord:
    """It lies in the run's folder for as long as the checkout may be half-written."""

    tip: str
    target: str
    stamps: dict[str, list[int] | None]
    """The files that git may write or delete. The user had changed none of them."""
    index: dict[str, Blob | None]
    """The entries that the landing replaces in the index before it calls git."""

    @staticmethod
    def file_in(folder: Path) -> Path:
        return folder / "landing.json"

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        try:
            fields = json.loads(cls.file_in(folder).read_text())
        except FileNotFoundError:
            return None
        index = {path: blob and Blob(**blob) for path, blob in fields["index"].items()}
        return cls(fields["tip"], fields["target"], fields["stamps"], index)

    def save(self, folder: Path) -> None:
        """Returns once a power cut can no longer take it back."""
        scratch = self.file_in(folder).with_suffix(".new")
        scratch.write_text(json.dumps(asdict(self)))
        flush_path(scratch)
        scratch.replace(self.file_in(folder))
        flush_path(folder)


def left_missing(root: Path, folder: Path) -> list[str]:
    """A remark on the files that a landing removed and could not put back, if any are."""
    stamps = record.stamps if (record := LandingRecord.load(folder)) else {}
    missing = [path for path, stamp in stamps.items() if stamp and not stamp_of(root, path)]
    if not missing:
        return []
    restore = shlex.join(["git", "-C", str(root), "checkout", "HEAD", "--", *missing])
    return [f"A landing was cut off and left files missing. Restore them: {restore}"]
