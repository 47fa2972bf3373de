"""Puts a Rust file's old doctests back into its new code."""

import re
from collections.abc import Iterator

_EXAMPLE = re.compile(r"(?s)```.*?```")
_MODULE_DOCS = re.compile(r"(?m)^//!.*\n")
_ITEM_DOCS = re.compile(r"(?m)^[ \t]*///.*\n")
# Any line, with the comments and attributes above it.
_LINE = re.compile(r"(?m)^(?P<above>(?:[ \t]*(?://|#\[).*\n)*)(?P<line>.*)")
_ITEM = re.compile(r"[\w\s():\"]*?\b(?:fn|struct|enum|trait|type|mod|macro_rules!) (\w+)")


def with_old_doctests(code: str, old: str) -> str:
    """`code`, with the old comment of each item that remains and has lost an example."""
    if "```" not in old:
        return code
    kept = _examples(_MODULE_DOCS, code) | _examples(_ITEM_DOCS, code)
    lost = {name: at["above"] for name, at in _items(old) if _examples(_ITEM_DOCS, at[0]) - kept}
    # From the end, so that the places of the others still hold.
    for name, at in reversed(list(_items(code))):
        if name in lost:
            above = _ITEM_DOCS.sub("", at["above"]) + "".join(_ITEM_DOCS.findall(lost[name]))
            code = code[: at.start()] + above + code[at.end("above") :]
    if _examples(_MODULE_DOCS, old) - kept:
        code = "".join(_MODULE_DOCS.findall(old)) + _MODULE_DOCS.sub("", code)
    return code


def _examples(docs: re.Pattern[str], code: str) -> set[str]:
    """Without white space, which a formatter may change."""
    lines = (line.lstrip()[3:] for line in docs.findall(code))
    return set(_EXAMPLE.findall("".join("".join(lines).split())))


def _items(code: str) -> Iterator[tuple[tuple[str, str], re.Match[str]]]:
    """Each is named with the unindented line that it stands under, such as its `impl`."""
    scope = ""
    for at in _LINE.finditer(code):
        line = at["line"]
        if item := _ITEM.match(line):
            yield (scope if line[0].isspace() else "", item[1]), at
        if line[:1].isalpha() and line != "where":
            scope = line
