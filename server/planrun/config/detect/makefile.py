"""Reads which commands `make` would run. It is not asked, since even `make -n` runs some."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from planrun.config.detect.shell_calls import joined

NAMES = ("GNUmakefile", "makefile", "Makefile")
_ASSIGNMENT = re.compile(r"(?m)^(?:export +)?(\w+) *[:?+]?= *(.*)")
_REFERENCE = re.compile(r"\$[({](\w+)[)}]")
_INCLUDE = re.compile(r"(?m)^-?include +([\w./-]+) *$")
_RULE = re.compile(r"([^\t#:=][^#:=]*)::?(?!:?=)([^;#]*)(?:;(.*))?")
_PLAIN_RULE = re.compile(r"(?!(?:GNU)?[Mm]akefile)(\w[\w-]*) *:(?![:=])(?!.*\$)")
_DEEPEST_VARIABLE, _LONGEST = 4, 300_000


@dataclass(frozen=True, slots=True)
class Rules:
    """By target: its prerequisites, and the lines of its recipe."""

    needs: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    recipes: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def lines_for(self, goals: Sequence[str]) -> list[str]:
        wanted = [*goals] or [target for target in self.needs if not target.startswith(".")][:1]
        for target in wanted:
            wanted += [need for need in self.needs.get(target, ()) if need not in wanted]
        return [line for target in wanted for line in self.recipes.get(target, ())]


def recipes_for(
    arguments: Sequence[str], folder: str, read: Callable[[str], str]
) -> tuple[str, str, list[str]]:
    """The folder that make works in, its Makefile, and the recipes' lines for these arguments."""
    goals, names, words = [], list(NAMES), iter(arguments)
    for word in words:
        if word == "-C":
            folder = joined(folder, next(words, ""))
        elif word == "-f":
            names = [next(words, "")]
        elif not word.startswith("-") and "=" not in word:
            goals.append(word)
    paths = [joined(folder, name) for name in names]
    path = next(filter(read, paths), paths[-1])
    rules = rules_of(read(path), lambda name: read(joined(folder, name)))
    return folder, path, rules.lines_for(goals)


def only_adds_rules(before: str, after: str, indent: str = "\t") -> bool:
    """Whether nothing but new targets came in, which nothing that was there can lead to.

    A justfile's rules look the same, but for the characters that `indent` their lines.
    """
    old_words = set(re.findall(r"[\w-]+", before))

    def old_part(text: str) -> list[str]:
        kept, is_new, has_default = list[str](), False, False
        for line in text.replace("\\\n", " ").split("\n"):
            if line.startswith(".PHONY:"):
                kept += (name for name in line.split() if name in old_words)
            elif line.strip() and not line.startswith("#"):
                rule = _PLAIN_RULE.match(line)
                is_new = rule[1] not in old_words if rule else is_new and line[0] in indent
                # The first rule is the one that a bare `make` makes.
                kept += [] if is_new and has_default else [line]
                has_default |= bool(rule) and not is_new
        return kept

    return old_part(before) == old_part(after)


def rules_of(text: str, read_included: Callable[[str], str]) -> Rules:
    text = _INCLUDE.sub(lambda found: read_included(found[1]), text)
    rules, targets = Rules(), list[str]()
    for line in _expanded(text.replace("\r\n", "\n").replace("\\\n", " ")).split("\n"):
        command = line if line.startswith("\t") else ""
        if rule := _RULE.match(line):
            targets, command = rule[1].split(), rule[3] or ""
            for target in targets:
                # `test: FLAGS = -x` sets a variable.
                rules.needs[target] += [] if "=" in rule[2] else rule[2].replace("|", " ").split()
        for target in targets if command else ():
            may_fail = " || true" if command.lstrip("\t @+").startswith("-") else ""
            rules.recipes[target].append(command.lstrip("\t @+-").replace("$$", "$") + may_fail)
    return rules


def _expanded(text: str) -> str:
    values = {"MAKE": "make", "CURDIR": ".", "HOME": "$HOME", **dict(_ASSIGNMENT.findall(text))}
    for _ in range(_DEEPEST_VARIABLE):
        text = _REFERENCE.sub(lambda found: values.get(found[1], "")[:200], text[:_LONGEST])
    return text
