"""Says what part of a shell script an offset is in."""

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

BASH = Language(tree_sitter_bash.language())


def is_quoted(script: str, offset: int) -> bool:
    """Whether it is within quotes or a here-document, where a space does not end a word."""
    node = _node_at(script, offset)
    while node and node.type != "command_substitution":
        if node.type in ("string", "raw_string", "heredoc_body"):
            return True
        node = node.parent
    return False


def is_assignment(script: str, offset: int) -> bool:
    """Whether the `NAME=` there sets a variable, and is not just some command's argument."""
    node = _node_at(script, offset)
    while node and node.type not in ("variable_assignment", "command"):
        node = node.parent
    name = node and node.child_by_field_name("name")
    return bool(node and name and (node.type != "command" or name.text == b"env"))


def _node_at(script: str, offset: int) -> Node | None:
    source, before = (each.encode(errors="surrogateescape") for each in (script, script[:offset]))
    root = Parser(BASH).parse(source).root_node
    return root.descendant_for_byte_range(len(before), len(before) + 1)
