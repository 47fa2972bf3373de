from planrun.plan.dialects.outline import TaskOutline
from planrun.plan.markdown.document import Document
from planrun.plan.model import TaskSpec


def outside_effect_of(document: Document, task: TaskOutline, spec: TaskSpec) -> str:
    return ""
