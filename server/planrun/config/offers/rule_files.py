"""The code in the files that tell agents how to work here."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from planrun.config.detect.manifests import text_of
from planrun.config.offers.scripts import Script
from planrun.plan.limits import PastLimit
from planrun.plan.markdown.blocks import read_blocks
from planrun.plan.markdown.document import Document
from planrun.plan.markdown.inline import CODE_SPAN

_NAMES = ("AGENTS.md", "CLAUDE.md")
_SHELLS = ("", "sh", "bash", "shell", "zsh", "console", "shell-session", "text")
_FORBIDS = re.compile(r"(?i)\b(never|do not|don't|avoid|instead of|rather than|not)\b[^.;]*$")


def scripts(root: Path) -> Iterator[Script]:
    """A file in a folder is about the project there."""
    for place in ("", ".claude/", "[!.]*/"):
        for file in sorted(chain.from_iterable(root.glob(f"{place}{name}") for name in _NAMES)):
            folder = file.parent.name if "*" in place else "."
            for code in _code_in(text_of(file)):
                # It may be written to be run from the root all the same.
                start = "." if re.match(rf"\s*cd {re.escape(folder)}\b", code) else folder
                yield Script(code, file.relative_to(root).as_posix(), start)


def _code_in(markdown: str) -> Iterator[str]:
    document, fenced = Document.of(markdown), set[int]()
    try:
        read_blocks(document)
    except PastLimit:
        return
    for number, line in enumerate(document.lines):
        if fence := document.fences.get(number):
            fenced.update(range(fence.line, fence.end_line + 1))
            if fence.info in _SHELLS:
                yield document.code(fence)
        elif number not in fenced:
            spans = CODE_SPAN.finditer(line)
            wanted = (span[2] for span in spans if not _FORBIDS.search(line[: span.start()]))
            # One word is more often the name of a tool than a command.
            yield from (code for code in wanted if " " in code or "/" in code)
