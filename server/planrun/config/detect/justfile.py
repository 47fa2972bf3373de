"""Reads which commands `just` would run. It is not asked, since it may not be installed."""

import re
from collections.abc import Callable, Sequence

from planrun.config.detect.makefile import Rules
from planrun.config.detect.shell_calls import joined

NAMES = ("justfile", "Justfile", "JUSTFILE", ".justfile")
_STRING = r"""(?:"[^"]*"|'[^']*')"""
_ASSIGNMENT = re.compile(rf"(?m)^(?:export +)?([\w-]+) *:= *({_STRING}) *$")
_RECIPE = re.compile(rf"""@?([\w-]++)((?>(?:[^:"'#]|{_STRING})*)):(?!=)([^#]*)""")
_PARAMETER = re.compile(rf"([*+]?)\$?([\w-]+)(?:=({_STRING}|\S+))?")
_INTERPOLATION = re.compile(r"\{\{(.*?)\}\}")


def recipes_for(
    arguments: Sequence[str], folder: str, read: Callable[[str], str]
) -> tuple[str, list[str]]:
    """The justfile, and the lines of the recipe that these arguments name."""
    path = next(filter(read, (joined(folder, name) for name in NAMES)), joined(folder, NAMES[0]))
    goals = [word for word in arguments if not word.startswith("-") and "=" not in word]
    return path, rules_of(read(path)).lines_for(goals)


def rules_of(text: str) -> Rules:
    """Without the recipes that need an argument. An expression that is no plain name is blank."""
    variables = {name: value[1:-1] for name, value in _ASSIGNMENT.findall(text)}
    rules, target, values = Rules(), "", variables
    for alias, name in re.findall(r"(?m)^alias +([\w-]+) *:= *([\w-]+)", text):
        rules.needs[alias].append(name)
    for line in text.replace("\\\n", " ").split("\n"):
        if recipe := _RECIPE.match(line):
            parameters = _PARAMETER.findall(recipe[2])
            is_ready = all(mark == "*" or default for mark, _, default in parameters)
            target = recipe[1] if is_ready else ""
            values = variables | {name: default.strip("\"'") for _, name, default in parameters}
            if target:
                rules.needs[target] += re.findall(r"[\w-]+", re.sub(_STRING, "", recipe[3]))
        elif target and line[:1] in (" ", "\t") and line.strip():
            rules.recipes[target].append(_filled(line.lstrip("\t @-"), values))
    return rules


def _filled(line: str, values: dict[str, str]) -> str:
    return _INTERPOLATION.sub(lambda found: values.get(found[1].strip(), ""), line)
