"""A failed command, and the facts about it that several kinds of cause go by."""

import os
import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from planrun.config.detect.check_commands import reach_of
from planrun.config.detect.manifests import reader, small_text
from planrun.repo import untracked
from planrun.repo.generated import kind_of
from planrun.repo.git import Git
from planrun.runners.asides import without_asides
from planrun.runtime.causes.manifests import manifests_in
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.selection.by_name import as_litter

_OF_A_MODULE = re.compile(
    r"(?i)no module named|cannot import name|(cannot|could not|can't|failed to) "
    r"(find|resolve|load) (module|package|import|url|['\"])|no required module provides"
    r"|is not in (std|GOROOT)|cannot load such file|file not found for module"
)
_OF_ANYTHING = re.compile(
    r"(?i)no such file|ENOENT|not ?found|does(n't| not) (appear to )?exist|non-exist|missing"
    r"|(cannot|can't|could not|couldn't|unable to|failed to) (find|open|read|load|access|stat)"
    r"|no rule to make|no matching files|not a valid (editable )?requirement|neither 'setup.py'"
    r"|(exists|is_?file|is_?dir)(sync)?\b.*\(|(?<=\bwhere False = )exists"
)
_QUOTED = re.compile(r"""['"`‘]([^'"`’\n]{1,300})['"`’]""")
_PATH = re.compile(r"[\w.@~+/-]*[./][\w.@~+/-]*\w")
# pytest shows the source around a failure, and such a line is no complaint.
_SOURCE = re.compile(
    r"\s*(raise|def|except|if|with|return|print|log(ger|ging)?\.\w+|#|//|\d+ *\|)[ (]"
)
# What a test expected of its code's own error message is none either.
_COMPARISON = re.compile(r"assert.* (==|in) |AssertionError: .* != |^(E )?\s*[-+?] |Expected.*:")
_MOST_NAMES, _MOST_FILES = 200, 20


@dataclass
class Failure:
    ctx: EffectContext
    lane: Path
    """Where it ran, which may also be the checkout itself."""
    env: Mapping[str, str]
    command: str
    whole_output: str
    names_tests: bool

    @property
    def checkout(self) -> Path:
        return Path(self.ctx.run.origin.home)

    @cached_property
    def folder(self) -> str:
        """Where the command goes first, from the root."""
        found = re.match(r"""cd +(['"]?)([^\n;&]+?)\1 *&&""", self.command)
        return posixpath.normpath(found[2]) if found else "."

    @cached_property
    def output(self) -> str:
        return without_asides(self.whole_output)

    @cached_property
    def lines(self) -> list[str]:
        return [line for line in self.output.splitlines() if not _SOURCE.match(line)]

    @cached_property
    def is_silent(self) -> bool:
        """Whether it said nothing of its own. npm echoes what it runs, and planrun how it ended."""
        lines = self.whole_output.splitlines()
        return all(re.match(r"\s*$|make\b|> |\+ |It exited \d+\.$", line) for line in lines)

    @cached_property
    def missing_modules(self) -> list[str]:
        """The modules and packages that the output says could not be imported, as it has them."""
        found = ((_OF_A_MODULE.search(line), line) for line in self.lines)
        return _names([_about(line, said.start()) for said, line in found if said])

    @cached_property
    def missing_paths(self) -> list[str]:
        """What may be a path, on the lines that say that something is not there."""
        lines = (line for line in self.lines if not _OF_A_MODULE.search(line))
        lines = (line for line in lines if "No such file" in line or not _COMPARISON.search(line))
        return _names([line for line in lines if _OF_ANYTHING.search(line)])

    @cached_property
    def scripts(self) -> list[tuple[str, str]]:
        """The command, and what it runs of scripts and make targets: each name with its text."""
        reach = reach_of([self.command], reader(self.lane), str(self.lane))
        texts = (("its command line", self.command), *reach.texts)
        return [(name, re.sub(r"(?m)^\s*(#|//).*", "", text)) for name, text in texts]

    @cached_property
    def manifests(self) -> dict[str, str]:
        """The text that each has where the command ran, by its path."""
        return {path: small_text(self.lane / path) for path in manifests_in(self.checkout)}

    @cached_property
    def mentioned(self) -> dict[str, str]:
        """The text of the first files here that the output names, as a traceback does."""
        files = (self.lane / self.folder / name for name in dict.fromkeys(paths_in(self.output)))
        ours = (f for f in files if f.is_relative_to(self.lane) and os.path.isfile(f))
        return {os.path.relpath(f, self.lane): small_text(f) for f in islice(ours, _MOST_FILES)}

    @cached_property
    def ignored(self) -> list[str]:
        return untracked.ignored(Git(self.checkout))

    @cached_property
    def uncommitted(self) -> list[str]:
        """The checkout's files that no commit has. A whole folder is one, and ends in a slash.

        Packages, caches and logs are not among them, since copying those mends nothing.
        """
        git = Git(self.checkout)
        new = ("--others", "--exclude-standard", "--directory", "--no-empty-directory")
        found = [*self.ignored, *git.paths("ls-files", "-z", *new)]
        found += git.paths("diff-index", "-z", "--cached", "--name-only", "--diff-filter=A", "HEAD")
        return [path for path in found if not self.is_generated(path)]

    def is_generated(self, path: str) -> bool:
        return bool(kind_of(self.checkout, path) if path.endswith("/") else as_litter(path))

    def shown(self, place: Path) -> Path:
        return place.relative_to(self.checkout) if place.is_relative_to(self.checkout) else place

    def only_the_checkout_has(self, path: str) -> bool:
        return os.path.exists(self.checkout / path) and not os.path.exists(self.lane / path)


def paths_in(text: str) -> list[str]:
    return _PATH.findall(text.replace("file://", " ").replace("file:", " "))


def _about(line: str, start: int) -> str:
    """The part of a complaint that names the module, and not the file that imports it."""
    if found := re.search(r"cannot import name '(\w+)' from '([\w.]+)'", line):
        return f"'{found[2]}.{found[1]}'"
    if found := re.search(r"package (\S+) is not in ", line):
        return f"'{found[1]}'"
    return re.split(r" (?:imported )?from | in ['\"/]", line[start:])[0]


def _names(lines: list[str]) -> list[str]:
    found = (name for line in lines for name in (*_QUOTED.findall(line), *paths_in(line)))
    return [name for name in dict.fromkeys(found) if name.isprintable()][:_MOST_NAMES]
