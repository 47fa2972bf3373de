"""How each check went on each version of the code, within one run. Losing it only costs time."""

import json
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path

import msgspec

from planrun.engine.messages.values import CheckResult
from planrun.repo import trees
from planrun.runners.results import Results
from planrun.runtime.effect_context import EffectContext
from planrun.store.atomic_write import private_folder, write_atomically


@dataclass(frozen=True, slots=True)
class Record:
    result: CheckResult
    results: Results
    seconds: float
    settles_it: bool = False
    """Whether the check need not run on this code again."""
    lacked_its_tool: bool = False
    """Whether it failed for want of its program, script or project, and so judged no code."""
    failed_in_company: tuple[str, ...] = ()
    """What failed beside other checks. It may be flaky, and so is no proof."""


class Records:
    """Those of one command."""

    def __init__(self, ctx: EffectContext, command: str) -> None:
        name = sha256(repr((command, ctx.settings.setup)).encode()).hexdigest()[:32]
        self._ctx, self._folder = ctx, ctx.paths.run(ctx.run.origin.id) / "checks" / name

    def at(self, commit: str) -> Record | None:
        try:
            record = msgspec.convert(json.loads(self._path(commit).read_bytes()), Record)
        except (FileNotFoundError, ValueError):
            return None
        return replace(record, results=Results()) if self.runs_plainly else record

    def keep(self, commit: str, record: Record) -> None:
        kept = replace(record, result=replace(record.result, output=""))
        private_folder(self._folder)
        write_atomically(self._path(commit), json.dumps(msgspec.to_builtins(kept)).encode())
        if record.results.tests and record.settles_it:
            (self._folder / "hooks-work").touch()

    def time_of(self, commit: str) -> float:
        """When its record of that commit was made."""
        return self._path(commit).stat().st_mtime

    @property
    def hooks_work(self) -> bool:
        """Whether it has passed while its runner was asked for results."""
        return (self._folder / "hooks-work").exists()

    @property
    def runs_plainly(self) -> bool:
        """Whether asking for results breaks it."""
        return (self._folder / "plain").exists()

    def run_plainly(self) -> None:
        (private_folder(self._folder) / "plain").touch()

    def _path(self, commit: str) -> Path:
        return self._folder / trees.code_digest(
            self._ctx.git.folder, commit, self._ctx.run.origin.plan
        )
