"""The programs that a shell script is sure to look for on PATH."""

import re
from collections.abc import Iterator

from tree_sitter import Node, Parser

from planrun.workers.shell.shell_syntax import BASH

_ALWAYS_RUNS = ("program", "list", "pipeline", "redirected_statement", "subshell")
_BUILT_IN = re.compile(
    r"alias|builtin|cd|command|echo|exec|exit|false|hash|kill|let|popd|printf|pushd|pwd|read|return"
    r"|set|shift|shopt|test|time|trap|true|type|ulimit|umask|wait"
)
_CHANGES_WHAT_IS_FOUND = re.compile(r"PATH=|\(\)|(^|[\s;&(])(source|\.|eval|function)\s")


def programs_of(script: str) -> list[str]:
    """Without those under an `if` or beside a `||`, which the script may do without."""
    if _CHANGES_WHAT_IS_FOUND.search(script):
        return []
    names = _names(Parser(BASH).parse(script.encode(errors="replace")).root_node)
    plain = (name for name in names if re.fullmatch(r"\w[\w.+-]*", name))
    return [name for name in dict.fromkeys(plain) if not _BUILT_IN.fullmatch(name)]


def _names(root: Node) -> Iterator[str]:
    stack = [root]
    while stack:
        node = stack.pop()
        if node.type == "command" and (name := node.child_by_field_name("name")):
            yield (name.text or b"").decode()
        elif node.type in _ALWAYS_RUNS and all(child.type != "||" for child in node.children):
            stack += reversed(node.children)
