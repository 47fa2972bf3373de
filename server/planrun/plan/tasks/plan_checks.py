"""The plan's own checks, from `## Validation Commands`."""

import re
from collections.abc import Container, Iterator

from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.document import Document, Item, LineKind
from planrun.plan.markdown.inline import CODE_SPAN, leading_code

_HEADING = late_regex(r"\W*+validation commands\W*+", re.IGNORECASE)
_NOT_SHELL = late_regex(r"text|json|ya?ml|toml|output|diff")
_SPANS_LINES = late_regex(
    r"^(?:(?:cd|export|source|\.|set|if|for|while|case)\s|\w++=\S*+$)|<<|(?:&&|\|)$", re.MULTILINE
)


def read_checks(document: Document, task_lines: Container[int]) -> dict[str, int]:
    """Each command, in order, with the line of its item or fence."""
    found: dict[str, int] = {}
    for heading in document.headings:
        if heading.line in task_lines or not _HEADING.fullmatch(heading.text):
            continue
        for line in range(heading.end_line + 1, heading.section_end + 1):
            if line in task_lines:
                break
            commands: list[str] = []
            if fence := document.fences.get(line):
                if not _NOT_SHELL.fullmatch(fence.info):
                    commands += _block_commands(document.code(fence))
            elif item := document.item_at.get(line):
                commands += _item_commands(item)
            elif document.kinds[line] is LineKind.TEXT:
                spans, rest = leading_code(document.lines[line])
                commands += [] if rest else spans
            found |= {command: line for command in commands if command and command not in found}
    return found


def _item_commands(item: Item) -> list[str]:
    if first := CODE_SPAN.search(item.text):
        return leading_code(item.text[first.start() :])[0]
    is_command = re.match(r"[a-z]|\.?/", item.text) and not item.text.endswith(":")
    return [item.text] if is_command and item.text not in ("none", "n/a") else []


def _block_commands(code: str) -> Iterator[str]:
    lines = [line.strip() for line in code.replace("\\\n", " ").split("\n")]
    prompted = [line[2:] for line in lines if line.startswith("$ ")]
    commands = prompted or [line for line in lines if line and not line.startswith("#")]
    if len(commands) > 1 and _SPANS_LINES.search("\n".join(commands)):
        # The lines depend on each other, so they form one check that fails if any line does.
        yield "set -e\n" + ("\n".join(prompted) or code.strip())
    else:
        yield from commands
