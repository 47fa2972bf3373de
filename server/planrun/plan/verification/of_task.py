from planrun.plan.dialects.outline import TaskOutline
from planrun.plan.markdown.document import Document
from planrun.plan.model import Diagnostic, StatedCheck, Task, TaskSpec


def stated_checks(document: Document, task: TaskOutline, spec: TaskSpec) -> tuple[StatedCheck, ...]:
    return ()


def offered_checks(document: Document, outline: TaskOutline, task: Task) -> list[Diagnostic]:
    return []
