"""Makes a script fail where `bash -e` lets a failure pass.

That is on the left of a pipe, on the left of `&&`, and after `!`. `pipefail` would mend only the
first, and would fail `yes | head` and change what an `if` decides. So a call of one function is
put after each such command, and it fails if the command did.
"""

import re
from collections.abc import Iterator
from operator import itemgetter

from tree_sitter import Node, Parser

from planrun.workers.shell.shell_syntax import BASH

# Given the status, then that of each part of the pipe. 141 is SIGPIPE: its reader had read enough.
_FUNCTION = (
    '_planrun() { [ "$1" = 0 ] || return "$1"; shift; while [ $# -gt 1 ]; do '
    'case $1 in 0|141) shift ;; *) return "$1" ;; esac; done; }; '
)
_BLOCKS = {"program", "compound_statement", "subshell", "do_group", "else_clause", "case_item"}
_CHAINS = {"list", "pipeline", "negated_command", "redirected_statement", "heredoc_redirect"}
_OWN_SCOPE = {"command_substitution", "process_substitution"}
_IGNORES_SIGPIPE = re.compile(rb"(\w+=\S* )*(\S*/)?(python[\d.]*|pytest|uv|node|npm|npx|java)\s")
_STOPS_EARLY = re.compile(rb"head\b|grep (-\w+ )*-\w*[qm]")
_READS_THE_REST = "head -c 100000000 > /dev/null"
_IS_A_BRANCH = re.compile(rb"&&\s*(\{[^}]*?)?\b(exit|return|break|continue)\b")
_IS_A_GUARD = re.compile(rb"(\[|test\b|\(\()[^|]*&&")


def strict(script: str, *, bash: bool) -> str:
    """`script` with those calls put in. Only bash keeps the statuses of a pipe's parts."""
    source = script.encode(errors="surrogateescape")
    root = Parser(BASH).parse(source).root_node
    insertions = [] if root.has_error else sorted(_insertions(root, bash), key=itemgetter(0))
    for at, text in reversed(insertions):
        source = source[:at] + text.encode() + source[at:]
    return _FUNCTION + source.decode(errors="surrogateescape") if insertions else script


def _insertions(root: Node, bash: bool) -> Iterator[tuple[int, str]]:
    for statement in _statements(root):
        parts = list(_parts(statement))
        kinds = {part.type for part in parts}
        pipes = bash and bool(kinds & {"|", "|&"}) and "!" not in kinds
        in_background = statement.next_sibling and statement.next_sibling.type == "&"
        # After a pipe, `$?` tells only of its last part.
        if in_background or (b"PIPESTATUS" if pipes else b"$?") in _next_line(statement):
            continue
        call = '_planrun $? "${PIPESTATUS[@]}"' if pipes else "_planrun $?"
        if pipes:
            yield from (each for part in parts for each in _drained(part))
            yield from ((p.start_byte, f"&& {call} ") for p in parts if p.type in ("&&", "||"))
        if (pipes or kinds & {"&&", "!"}) and not _is_conditional(statement):
            yield statement.end_byte, f"\n{call}" if "heredoc_redirect" in kinds else f"; {call}"


def _statements(root: Node) -> Iterator[Node]:
    """The commands whose status nothing asks for, as an `if` or a `$(...)` does."""
    nodes = [root]
    while nodes:
        node = nodes.pop()
        is_body = node.type in _BLOCKS
        in_condition = node.type in ("if_statement", "elif_clause", "while_statement")
        for child in node.children:
            if child.type in ("then", "do_group"):
                is_body, in_condition = child.type == "then", False
            if is_body and child.type in _CHAINS:
                yield child
            if not in_condition and child.type not in _OWN_SCOPE:
                nodes.append(child)


def _parts(node: Node) -> Iterator[Node]:
    """A statement's commands and operators, but not what is within its braces or quotes."""
    nodes = [node]
    while nodes:
        yield (node := nodes.pop())
        nodes += node.children if node.type in _CHAINS else ()


def _drained(part: Node) -> Iterator[tuple[int, str]]:
    """Lets a program that ignores SIGPIPE write to its end, or `| head` would make it fail."""
    if part.type == "pipeline" and part.named_child_count > 1:
        writer, reader = part.named_children[-2:]
        if _IGNORES_SIGPIPE.match(writer.text or b"") and _STOPS_EARLY.match(reader.text or b""):
            yield reader.start_byte, "{ "
            yield reader.end_byte, f" && {_READS_THE_REST}; }}"


def _next_line(statement: Node) -> bytes:
    following = statement.next_named_sibling
    while following and following.type == "comment":
        following = following.next_named_sibling
    return (following.text or b"").partition(b"\n")[0] if following else b""


def _is_conditional(statement: Node) -> bool:
    """Whether its `&&` stands for an `if`: `cmd && exit 1`, or `[ -f x ] && cmd` in a loop."""
    text, is_nested = statement.text or b"", statement.parent and statement.parent.parent
    return bool(_IS_A_BRANCH.search(text) or (is_nested and _IS_A_GUARD.match(text)))
