"""The paths that a task owns: `files: a, b`, or a `**Files:**` list."""

import re

from planrun.plan.attributes.syntax import LabelledLine, read_labelled
from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.document import Document
from planrun.plan.markdown.inline import CODE_SPAN, leading_code
from planrun.plan.markdown.lines import indentation

_VERB = late_regex(r"[*_]*+([A-Za-z][A-Za-z /()]{0,30}+)[*_]*+:[*_]*+\s++")
_ONLY_READ = late_regex(r"read|ref|see|verify|check|review|context|no change", re.IGNORECASE)
_LINE_SUFFIX = late_regex(r"(?::~?L?\d|#L\d|::\w).*")
_ASIDE = late_regex(r" (?:\(|#|[-–—] )")
_COMMA = late_regex(r",(?![^{},]*+(?:,[^{},]*+){0,20}\})")
_PATH_LIKE = late_regex(r"[/*]|\.\w")


def paths_in(value: str) -> list[str]:
    """The paths that open `value`; a remark after them is left out."""
    if value.startswith("[") and value.endswith("]"):
        value = value[1:-1].strip()
    if value.startswith("`"):
        paths, rest = leading_code(value)
        # After a remark, a code span is as likely to name a function as a file.
        paths += [found[2] for found in CODE_SPAN.finditer(rest) if "/" in found[2]]
    else:
        parts = _COMMA.split(_ASIDE.split(value, maxsplit=1)[0])
        paths = [path for part in parts for path in _plain_paths(part.strip(" \t\"'`"))]
    cleaned = (_LINE_SUFFIX.sub("", path).removeprefix("./") for path in paths)
    return [path for path in cleaned if path and path.lower() not in ("none", "n/a", "-")]


def _plain_paths(text: str) -> list[str]:
    words = text.split()
    if len(words) == 1 or all(_PATH_LIKE.search(word) for word in words):
        return words
    with_spaces = "/" in words[0] and _PATH_LIKE.search(words[-1]) and "`" not in text
    if with_spaces:
        return [text]
    return [word.strip("`") for word in words if _PATH_LIKE.search(word)]


def list_below(document: Document, label: LabelledLine, last: int) -> tuple[list[str], int]:
    """The entries of the list under a key with no value, and the list's last line."""
    entries: list[str] = []
    end = label.line
    least_indent = len(indentation(label.prefix)) + 1 if label.prefix.strip() else 0
    while (line := document.next_filled(end, last)) is not None:
        item = document.item_at.get(line)
        if item is None or item.box or len(indentation(document.lines[line])) < least_indent:
            break
        inner = read_labelled(document, line)
        if (inner and inner.name) or (entries and line > end + 1):
            break
        entries.append(item.text)
        end = item.text_end
    return entries, end


def owned_paths(entry: str) -> list[str]:
    verb = _VERB.match(entry)
    if verb is None:
        return paths_in(entry)
    return [] if _ONLY_READ.match(verb[1]) else paths_in(entry[verb.end() :])
