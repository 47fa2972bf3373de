"""Puts a Python file's old doctests back into its new code."""

import ast
import warnings
from collections import Counter
from collections.abc import Iterator

_Documented = ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef


def with_old_doctests(code: str, old: str) -> str:
    """`code`, with the old text of each docstring that had examples and has lost a line."""
    before, lines = (
        _docstrings(old),
        code.encode(errors="surrogateescape").splitlines(keepends=True),
    )
    # From the end, so that the places of the others still hold.
    for name, now in sorted(_docstrings(code).items(), key=lambda each: -each[1].lineno):
        text = str(before[name].value) if name in before else ""
        lost = Counter(_lines_of(text)) - Counter(_lines_of(str(now.value)))
        if ">>>" in text and lost and now.end_lineno:
            first, last = lines[now.lineno - 1], lines[now.end_lineno - 1]
            joined = first[: now.col_offset] + ascii(text).encode() + last[now.end_col_offset :]
            lines[now.lineno - 1 : now.end_lineno] = [joined]
    return b"".join(lines).decode(errors="surrogateescape")


def _lines_of(docstring: str) -> Iterator[str]:
    """From its first example on."""
    return (line.strip() for line in docstring.partition(">>>")[2].split("\n"))


def _docstrings(code: str) -> dict[str, ast.Constant]:
    """By qualified name."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return dict(_within(ast.parse(code), ""))
    except (SyntaxError, ValueError, RecursionError):
        return {}


def _within(scope: _Documented, name: str) -> Iterator[tuple[str, ast.Constant]]:
    match scope.body:
        case [ast.Expr(ast.Constant(str()) as docstring), *_]:
            yield name, docstring
    for node in scope.body:
        if isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            yield from _within(node, f"{name}.{node.name}")
