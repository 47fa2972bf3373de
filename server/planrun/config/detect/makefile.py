"""Reads which commands `make` would run. It is not asked, since even `make -n` runs some."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Sequence

_NAMES = ("GNUmakefile", "makefile", "Makefile")
_ASSIGNMENT = re.compile(r"(?m)^(?:export +)?(\w+) *[:?+]?= *(.*)")
_REFERENCE = re.compile(r"\$[({](\w+)[)}]")
_INCLUDE = re.compile(r"(?m)^-?include +([\w./-]+) *$")
_RULE = re.compile(r"([^\t#:=][^#:=]*)::?(?!=)([^;#]*)(?:;(.*))?")
_DEEPEST_VARIABLE = 4


def recipes_for(
    arguments: Sequence[str], folder: str, read: Callable[[str], str]
) -> tuple[str, str, list[str]]:
    """The folder that make works in, its Makefile, and the recipes' lines for these arguments."""
    goals, names, words = [], list(_NAMES), iter(arguments)
    for word in words:
        if word == "-C":
            folder = posixpath.normpath(posixpath.join(folder, next(words, "")))
        elif word == "-f":
            names = [next(words, "")]
        elif not word.startswith("-") and "=" not in word:
            goals.append(word)

    def path_of(name: str) -> str:
        return posixpath.normpath(posixpath.join(folder, name))

    path = next(filter(read, map(path_of, names)), path_of(names[-1]))
    text = _INCLUDE.sub(lambda found: read(path_of(found[1])), read(path))
    needs, recipes = _rules(_expanded(text.replace("\\\n", " ")))
    wanted = goals or [target for target in needs if not target.startswith(".")][:1]
    for target in wanted:
        wanted += [need for need in needs[target] if need not in wanted]
    return folder, path, [line for target in wanted for line in recipes[target]]


def _expanded(text: str) -> str:
    values = {"MAKE": "make", "CURDIR": ".", "HOME": "$HOME", **dict(_ASSIGNMENT.findall(text))}
    for _ in range(_DEEPEST_VARIABLE):
        text = _REFERENCE.sub(lambda found: values.get(found[1], "")[:200], text)
    return text


def _rules(text: str) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """By target: its prerequisites, and the lines of its recipe."""
    needs, recipes = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
    targets: list[str] = []
    for line in text.split("\n"):
        command = line if line.startswith("\t") else ""
        if rule := _RULE.match(line):
            targets, command = rule[1].split(), rule[3] or ""
            for target in targets:
                needs[target] += rule[2].split()
        for target in targets if command else ():
            recipes[target].append(command.lstrip("\t @+-").replace("$$", "$"))
    return needs, recipes
