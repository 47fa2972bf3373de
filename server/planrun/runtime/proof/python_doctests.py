"""Puts a Python file's old doctests back into its new code."""

import ast
import warnings
from collections import Counter
from collections.abc import Iterator

_Documented = ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef


def with_old_doctests(code: str, old: str) -> str:
    """`code`, with the old text of each docstring that had examples and has lost a line."""
    before, lines = _scopes(old), code.encode(errors="surrogateescape").splitlines(keepends=True)
    # From the end, so that the places of the others still hold.
    for name, scope in sorted(_scopes(code).items(), key=lambda each: -each[1].body[0].lineno):
        if name not in before or not _lines_of(before[name]) - _lines_of(scope):
            continue
        # As it was written, since the check may run a linter or a formatter first.
        text = (ast.get_source_segment(old, before[name].body[0]) or "").encode()
        first = scope.body[0]
        start = min(each.lineno for each in (first, *getattr(first, "decorator_list", ()))) - 1
        lead = lines[start][: first.col_offset]
        if ast.get_docstring(scope) is not None and first.end_lineno:
            rest = lines[first.end_lineno - 1][first.end_col_offset :]
            lines[start : first.end_lineno] = [lead + text + rest]
        elif not lead.strip():
            lines.insert(start, lead + text + b"\n")
    return b"".join(lines).decode(errors="surrogateescape")


def _lines_of(scope: _Documented) -> Counter[str]:
    """Those of its docstring, from the first example on."""
    examples = (ast.get_docstring(scope) or "").partition(">>>")[2]
    return Counter(line.strip() for line in examples.splitlines())


def _scopes(code: str) -> dict[str, _Documented]:
    """By qualified name. Of a property's functions or of overloads, the one with examples."""
    try:
        with warnings.catch_warnings(action="ignore"):
            found = list(_within(ast.parse(code), ""))
    except (SyntaxError, ValueError, RecursionError):
        return {}
    return dict(reversed(found)) | {name: scope for name, scope in found if _lines_of(scope)}


def _within(scope: _Documented, name: str) -> Iterator[tuple[str, _Documented]]:
    if scope.body:
        yield name, scope
    for node in scope.body:
        if isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            yield from _within(node, f"{name}.{node.name}")
