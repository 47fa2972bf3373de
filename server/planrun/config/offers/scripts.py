"""Picks the commands that only check out of a piece of shell."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple


class Script(NamedTuple):
    text: str
    source: str
    folder: str = "."


_LAUNCHER = re.compile(
    r"(\w+=\S* )*(((uv|poetry|pdm|hatch|pipenv|pipx) run|(npm|pnpm|yarn|bundle) exec|npx|bunx|uvx)"
    r"( --(with|group|extra|python) \S+| -\S+)* |(\S*/)?(python[\d.]*|coverage run) -m )*"
)
_CHECKERS = re.compile(
    r"(pytest|unittest|mypy|pyright|basedpyright|pyrefly|ty check|flake8|pylint|bandit|codespell"
    r"|lint-imports|ruff check|tox|nox|jest|vitest|mocha|ava|playwright test|eslint|oxlint"
    r"|stylelint|(vue-)?tsc|svelte-check|biome (check|ci|lint)|node --test|deno (test|lint|check)"
    r"|go (test|vet)|golangci-lint run|staticcheck|cargo( \+\S+)? (test|nextest run|clippy|check)"
    r"|shellcheck|rspec|rubocop|phpunit|phpstan|ctest|(dotnet|swift|mix|zig build) test)( |$)"
)
_FORMATTERS = re.compile(
    r"(ruff format|black|isort|prettier|cargo( \+\S+)? fmt|deno fmt|mix format)( .*)? "
    r"-{2}check(-only|-formatted)?( |$)"
)
_TASK_RUNNERS = re.compile(
    r"(make|just|task|npm|pnpm|yarn|bun|turbo|nx|deno|composer|rake|poe|mvnw?|gradlew?|sh|bash) "
)
_A_SCRIPT = re.compile(r"\./[\w./-]+\.sh|(\./)?(scripts?|bin|ci)/[\w-]+(\.sh)?")
_A_CHECKS_NAME = re.compile(
    r"(^|[:/_.-])(tests?|checks?|lint|type-?checks?|types|verify|validate|vet|clippy|mypy)"
    r"($|[:_.-])"
)
_DOES_MORE = re.compile(
    r"(?<![a-z])(?<!no-)(install|deploy|publish|release|upload|push|fix|write|update|watch|setup"
    r"|serve|dev|ui|open|init|add|remove|help|version)(?![a-z])|(?<!\S)-u(?!\S)|updateSnapshot"
)
_HARMLESS_OPTIONS = re.compile(r"--(release|dev|(group|extra)[ =]\S+|python-version\S*)|\S*/\S+")
_NOT_AS_WRITTEN = re.compile(r"[$`<>|;&{}…]|(?<![/\w])\.\.\.|path/to|\[[a-z]")
"""A variable or a template, a placeholder, or more than one plain command."""
_OPENS_A_BLOCK = re.compile(r"(if|for|while|case) ")
_LONGEST = 300


def checks_in(script: str) -> Iterator[tuple[str, str]]:
    """Each with the folder that a `cd` has led to."""
    folder, depth = ".", 0
    for line in re.sub(r"[ \t]*\\\n\s*", " ", script).splitlines():
        line = re.sub(r"(^|\s+)#.*", "", line.strip().removeprefix("$ "))
        if "<<" in line:
            return
        depth += bool(_OPENS_A_BLOCK.match(line))
        here = folder
        for command in () if depth else map(str.strip, line.split("&&")):
            if entered := re.fullmatch(r"""cd +(['"]?)(.+)\1""", command):
                here = posixpath.join(here, entered[2])
            elif _only_checks(command):
                yield here, command
        # In a list of examples, each `cd x && ...` starts from the same place.
        folder = folder if "&&" in line else here
        depth -= bool(depth and re.search(r"(^|; *)(fi|done|esac)$", line))


def _only_checks(command: str) -> bool:
    if len(command) > _LONGEST or _NOT_AS_WRITTEN.search(command) or not command.isprintable():
        return False
    launcher = _LAUNCHER.match(command)
    try:
        program, *arguments = shlex.split(command[launcher.end() if launcher else 0 :])
    except ValueError:
        return False
    bare = " ".join((posixpath.basename(program), *arguments))
    if _DOES_MORE.search(_HARMLESS_OPTIONS.sub("", bare)):
        return False
    if _CHECKERS.match(bare) or _FORMATTERS.match(bare):
        return True
    names = [word for word in arguments if not word.startswith("-")]
    if _TASK_RUNNERS.match(bare):
        return any(map(_A_CHECKS_NAME.search, names))
    return bool(_A_SCRIPT.fullmatch(program) and _A_CHECKS_NAME.search(posixpath.basename(program)))
