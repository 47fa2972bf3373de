"""Finds a `deny` rule's command in any part of a command line. In doubt, it matches."""

import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

Words = tuple[str, ...]

_BASH = Language(tree_sitter_bash.language())
_DEEPEST = 8
_MOST_WORDS = 500_000
_SHELL = re.compile(r"(ba|z|da|k|a|fi)?sh|eval|su|trap|source|\.")
_RUNS_ITS_ARGUMENTS = re.compile(
    r"env|sudo|doas|command|builtin|exec|time|timeout|nice|ionice|nohup|setsid|stdbuf|xargs|find"
    r"|watch|flock|busybox|parallel|coproc|npx|bunx|uvx"
)
_RUNS_AFTER = re.compile(
    r"(uv|poetry|pipenv|pipx|pdm) run|(npm|pnpm|yarn|bundle) exec|python\S* -m"
)
_ANY_SH = re.compile(r"(ba|z|da|k|a)?sh")
_SAME_OPTION = (("-f", "--force"), ("-r", "-R", "--recursive"))
_COMMANDS = ("command", "declaration_command", "unset_command")
_SHORT_OPTIONS = re.compile(r"-[A-Za-z]+")


class _TooIntricate(Exception):
    pass


def why_denied(command: str, deny: Sequence[str]) -> str | None:
    try:
        parts = _bounded(_parts(command, 0))
    except _TooIntricate:
        return "it is too intricate to be checked against the `deny` rules"
    for rule in deny:
        # A rule such as `curl | sh` needs each of its commands to be there.
        wanted = list(_commands(_nodes(rule))) or [tuple(rule.split())]
        if all(any(_matches(part, words) for part in parts) for words in wanted if words):
            return f"it matches the `deny` rule `{rule}`"
    return None


def _bounded(parts: Iterator[Words]) -> list[Words]:
    kept, size = [], 0
    for part in parts:
        kept.append(part)
        size += len(part)
        if size > _MOST_WORDS:
            raise _TooIntricate
    return kept


def _matches(part: Words, rule: Words) -> bool:
    """Options count in any order, and other words may come between: `git -C . push -f`."""
    program, wanted_program = os.path.basename(part[0]), os.path.basename(rule[0])
    any_shell = wanted_program == "sh" and _ANY_SH.fullmatch(program)
    if not any_shell and not _fits(program, wanted_program):
        return False
    options = [word for word in part[1:] if word.startswith("-")]
    letters = {letter for word in options if _SHORT_OPTIONS.fullmatch(word) for letter in word}
    for spellings in _SAME_OPTION:
        if any(s in options or (len(s) == 2 and s[1] in letters) for s in spellings):
            options += spellings
            letters |= {letter for s in spellings if len(s) == 2 for letter in s}
    operands = (word for word in part[1:] if not word.startswith("-"))

    def present(wanted: str) -> bool:
        if _SHORT_OPTIONS.fullmatch(wanted):
            return set(wanted) <= letters
        if wanted.startswith("-"):
            return any(_fits(w, wanted) or w.startswith(f"{wanted}=") for w in options)
        return wanted == "*" or any(_fits(word, wanted) for word in operands)

    return all(map(present, rule[1:]))


def _fits(word: str, pattern: str) -> bool:
    return word == pattern or fnmatchcase(word, pattern)


def _parts(script: str, depth: int) -> Iterator[Words]:
    """Every command that the script may run, as its words."""
    if depth > _DEEPEST:
        raise _TooIntricate
    nodes = _nodes(script)
    inner: set[str] = set()
    for words in _commands(nodes):
        wraps = _is_wrapper(words)
        # Which of a wrapper's words begins its command depends on its options, so try them all.
        for start in range(len(words) if wraps else 1):
            yield words[start:]
            if _SHELL.fullmatch(os.path.basename(words[start])):
                inner.update(_scripts_of(words[start:], nodes))
        if wraps:
            inner.update(word for word in words[1:] if " " in word)
    for node in nodes:
        # The grammar misses backquotes in a here-document, in `${...}` and in other backquotes.
        if node.type in ("heredoc_body", "expansion", "command_substitution") and _expands(node):
            inner.update(re.findall(r"`([^`]+)`", _text(node)))
            inner.update(re.findall(r"\\`(.+?)\\`", _text(node)))
    if nodes[0].has_error:
        for piece in re.split(r"[;&|()`{}\n]", re.sub(r"""["'\\]""", "", script)):
            words = tuple(piece.split())
            yield from (words[start:] for start in range(len(words)))
    for text in inner - {script}:
        yield from _parts(text, depth + 1)


def _is_wrapper(words: Words) -> bool:
    """Whether it runs its arguments as a command, as `env` and `uv run` do."""
    program = os.path.basename(words[0])
    verb = next((word for word in words[1:] if word == "-m" or not word.startswith("-")), "")
    runs_after_verb = _RUNS_AFTER.fullmatch(f"{program} {verb}")
    return bool(runs_after_verb or _RUNS_ITS_ARGUMENTS.fullmatch(program))


def _scripts_of(words: Words, nodes: list[Node]) -> Iterator[str]:
    yield from words[1:]
    if words[0] == "eval":
        yield " ".join(words[1:])
    if all(word.startswith("-") for word in words[1:]):
        # It reads its script from stdin, so any text nearby may be that script.
        for node in nodes:
            if node.type in ("string", "raw_string", "heredoc_body"):
                yield _value(node)


def _expands(node: Node) -> bool:
    """False for a here-document whose delimiter is quoted."""
    siblings = node.parent.children if node.parent and node.type == "heredoc_body" else []
    return not any(s.type == "heredoc_start" and _text(s)[0] in "'\"\\" for s in siblings)


def _nodes(script: str) -> list[Node]:
    """The root comes first."""
    source = script.replace("\\\n", "").encode(errors="replace")
    nodes = [Parser(_BASH).parse(source).root_node]
    for node in nodes:
        nodes.extend(node.named_children)
    return nodes


def _commands(nodes: list[Node]) -> Iterator[Words]:
    # The grammar files the words that follow a redirection under it, as in `git >log push`.
    strays: dict[int, list[Node]] = {}
    for node in nodes:
        if node.type == "redirected_statement" and (body := node.child_by_field_name("body")):
            strays[body.end_byte] = [
                word
                for redirect in node.children_by_field_name("redirect")
                for word in redirect.children_by_field_name("destination")[1:]
            ]
    for node in nodes:
        if node.type in _COMMANDS:
            words = [
                child
                for child in (*node.children, *strays.get(node.end_byte, ()))
                if child.type != "variable_assignment" and not child.type.endswith("_redirect")
            ]
            if words:
                yield tuple(map(_value, words))


def _value(node: Node) -> str:
    """A word without its quoting. Expansions stay as they were written."""
    text = _text(node)
    match node.type:
        case "command_name" | "concatenation":
            return "".join(map(_value, node.children))
        case "raw_string":
            return text[1:-1]
        case "ansi_c_string":
            return text[2:-1].encode().decode("unicode_escape", errors="replace")
        case "string":
            return re.sub(r'\\([$`"\\])', r"\1", text[1:-1])
        case "word":
            return re.sub(r"\\(.)", r"\1", text)
    return text


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")
