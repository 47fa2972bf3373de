"""The plans in a workspace's folders, kept between scans so that only changed files are read."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from planrun.plan.model import Plan
from planrun.service.editor.plan_view import PlanView, plan_view
from planrun.service.file_stamps import stamp_of
from planrun.service.plans.discovery import candidates_in, plan_at


@dataclass(frozen=True, slots=True)
class FoundPlan:
    plan: Plan
    view: PlanView
    """From the file alone, without its runs."""


class Catalogue:
    def __init__(self) -> None:
        self._read: dict[Path, tuple[object, FoundPlan | None]] = {}

    def scan(
        self, folders: Sequence[Path], globs: Sequence[str], *, trusted: bool
    ) -> dict[Path, FoundPlan]:
        read = {}
        for path in (path for folder in folders for path in candidates_in(folder, trusted=trusted)):
            stamp, known = stamp_of(path), self._read.get(path)
            if known is None or known[0] != stamp:
                plan = plan_at(path, globs)
                known = stamp, FoundPlan(plan, plan_view(plan, path, None, None)) if plan else None
            read[path] = known
        self._read = read
        return {path: found for path, (_, found) in read.items() if found}
