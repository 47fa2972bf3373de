from planrun.plan.dialects.outline import TaskOutline
from planrun.plan.markdown.document import Document


def commit_message_of(document: Document, task: TaskOutline) -> str:
    return ""
