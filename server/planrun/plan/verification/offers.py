"""The diagnostic that offers a command as a check."""

import json
from collections.abc import Iterable, Sequence

from planrun.plan.attributes.insertion import insertion
from planrun.plan.markdown.document import Document
from planrun.plan.markdown.inline import as_code, one_line
from planrun.plan.model import Diagnostic, Fix, Task

MOST_OFFERS = 5


def offer(
    document: Document, lines: Sequence[int], command: str, fixes: Iterable[Fix]
) -> Diagnostic:
    """It stands on the first of `lines` that has the command."""
    end = command.rpartition("&& ")[2][:40]
    line = next((at for at in lines if end in document.lines[at]), lines[0])
    message = (
        f"{as_code(one_line(command)[:120])} is not run as a check, since planrun cannot tell that "
        "it ends by itself and changes nothing. If it does, make it one."
    )
    return Diagnostic(document.span(line), "info", "offered-check", message, tuple(fixes))


def check_fix(document: Document, task: Task, command: str, what: str) -> Fix:
    value = json.dumps(command, ensure_ascii=False) if task.slot.in_yaml else as_code(command)
    edit = insertion(document, task.slot, f"check: {value}")
    return Fix(f"Make {as_code(command[:80])} {what}", (edit,))
