from collections.abc import Sequence
from typing import NamedTuple

from planrun.plan.markdown.document import Document
from planrun.plan.model import Diagnostic, StatedCheck, Task


class PlanVerification(NamedTuple):
    checks: tuple[StatedCheck, ...]
    diagnostics: list[Diagnostic]


def plan_verification(document: Document, tasks: Sequence[Task]) -> PlanVerification:
    return PlanVerification((), [])
