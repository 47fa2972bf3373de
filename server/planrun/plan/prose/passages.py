"""Splits a task's text, or a plan's prose, into its author's words, commands and samples.

It reads text and not a `Document`, because a task in XML, YAML or a fence has its own paragraphs
and fences, which CommonMark does not see.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from planrun.plan.late_regex import late_regex
from planrun.plan.prose.clauses import asks_to_commit, unlabelled

_FENCE = late_regex(r"[ \t>]*+(?:[-*+] ++|\d++[.)] ++)?(`{3,}+|~{3,}+)[ \t]*+([^`\s]*+)[^`]*+$")
_HEADING = late_regex(r" {0,3}(#{1,6})[ \t]")
_OPENS = late_regex(
    r"[ \t>]*+(?:[-*+][ \t]|\d++[.)][ \t]|\*\*|</?[A-Za-z]|\||git |[\w-]++(?: \w++)?[:：])"
)
_ENDS = late_regex(r"[ \t]*+(?:\*\*[^*]++\*\*|</?[A-Za-z][^<>]*+>|[a-z]\w*+: .*+)[ \t]*+$")
_SHELLS = {"", "bash", "sh", "shell", "zsh", "console", "powershell", "pwsh"}
_SCRIPT = late_regex(r"(?m)^[ \t]*+(?:#!|\w++ *+\(\) *+\{|function |cd /tmp)|\bgit init\b|mktemp")
_WRITES = late_regex(
    r"\b(?:creat|writ|rewrit|add|append|replac|updat|insert|put|edit|modif|chang|document|file\b)",
    re.IGNORECASE,
)
_SCRIPT_FILE = late_regex(r"\.(?:sh|bash|zsh|ps1)\b|\b(?:script|hook|Makefile)\b", re.IGNORECASE)
_TEXT_FILE = late_regex(
    r"\.(?:mdx?|rst|txt|ya?ml)\b|\b(?:README|docs?|guide|section|following|this|header|text)\b",
    re.IGNORECASE,
)
_SHOWS = late_regex(
    r"^(?:test|try|verify|check|expect|output|usage|before|after:)|\bexamples?\b|\be\.g\."
    r"|\bshould\b|^\S++\.(?:sh|md)\W*+$",
    re.IGNORECASE,
)
_ADDED = late_regex(r"\bgit add ++([^\s.-]\S*+)")
_LONGEST_LEAD = 400


class Passage(NamedTuple):
    kind: Literal["blank", "heading", "words", "commands", "sample"]
    """`words` is a paragraph or a list item. A `sample` is to be written, and not obeyed."""
    text: str
    start: int
    """Its offset in the whole text."""

    @property
    def level(self) -> int:
        """That of a heading, and otherwise 0."""
        return len(self.text.split()[0]) if self.kind == "heading" else 0

    @property
    def is_prose(self) -> bool:
        return self.kind in ("heading", "words")

    @property
    def code(self) -> str:
        """What stands between a fence's first and last line."""
        return self.text.partition("\n")[2].rpartition("\n")[0]


def passages(text: str) -> Iterator[Passage]:
    """Joined by line ends, they give `text` back."""
    lines = text.split("\n")
    at = start = 0
    lead = ""
    while at < len(lines):
        line, fence = lines[at], _FENCE.match(lines[at])
        stop = _fence_end(lines, at, fence[1]) if fence else _words_end(lines, at)
        passage = Passage("words", "\n".join(lines[at:stop]), start)
        if fence:
            runs = fence[2].lower() in _SHELLS and not _is_sample(lead, passage.text)
            passage = passage._replace(kind="commands" if runs else "sample")
        elif not line.strip():
            passage = passage._replace(kind="blank")
        elif _HEADING.match(line):
            passage = passage._replace(kind="heading")
        elif line.lstrip().startswith(">") and lead.endswith(":") and _is_sample(lead, ""):
            passage = passage._replace(kind="sample")
        if passage.is_prose:
            lead = passage.text[-_LONGEST_LEAD:].rstrip("* \t")
        elif fence:
            lead = ""
        yield passage
        at, start = stop, start + len(passage.text) + 1


def section_end(found: list[Passage], heading: int) -> int:
    """The index of the first passage that is not under that heading."""
    level = found[heading].level
    later = (at for at in range(heading + 1, len(found)) if 0 < found[at].level <= level)
    return next(later, len(found))


def _fence_end(lines: list[str], first: int, marker: str) -> int:
    """Fences of one length nest, as their authors mean them to."""
    depth = 1
    for at in range(first + 1, len(lines)):
        if marker in lines[at] and (inner := _FENCE.match(lines[at])):
            depth += (inner[1] == marker) if inner[2] else -1
            if not depth:
                return at + 1
    return len(lines)


def _words_end(lines: list[str], first: int) -> int:
    stop = first + 1
    if not lines[first].strip() or _HEADING.match(lines[first]) or _ENDS.match(lines[first]):
        return stop
    quoted = lines[first].lstrip().startswith(">")
    while stop < len(lines) and (line := lines[stop]).strip():
        if line.lstrip().startswith(">") != quoted or _FENCE.match(line) or _HEADING.match(line):
            break
        if not quoted and _OPENS.match(line):
            break
        stop += 1
    return stop


def _is_sample(lead: str, code: str) -> bool:
    """Whether shell code is something to write or to try out. `lead` is the passage before it."""
    if _SCRIPT.search(code):
        return True
    added = _ADDED.search(code)
    if asks_to_commit(lead) or (added and added[1] in lead):
        return False
    names_a_file = _SCRIPT_FILE.search(lead) or (lead.endswith(":") and _TEXT_FILE.search(lead))
    return bool((names_a_file and _WRITES.search(lead)) or _SHOWS.search(unlabelled(lead)))
