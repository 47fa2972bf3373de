"""Follows a check through its scripts, recipes and package scripts, to all that it runs."""

import posixpath
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from planrun.config.detect import justfile, makefile, tox_config
from planrun.config.detect.package_scripts import PACKAGE_MANAGERS, RUN_SEVERAL, scripts_for
from planrun.config.detect.shell_calls import Call, calls_in, joined
from planrun.config.detect.tools import LINTERS, tool_of

_SHELL = re.compile(r"(ba|z|da)?sh|source|\.")
_INTERPRETER = re.compile(rf"{_SHELL.pattern}|python[\d.]*|node|deno|bun|tsx|ruby|perl|php")
_OWN_FOLDER = re.compile(r"""\$\(dirname\s+"?\$\{?(0|BASH_SOURCE[^"\s)]*)\}?"?\)|\$\{0%/\*\}""")
_VARIABLE_FOLDER = re.compile(r"^\$\{?\w+\}?/")
_HARNESS = re.compile(r"(^|[/_.-])(checks?|tests?|ci|lint|verify|validate|runtests?)([/_.-]|$)")
_RECIPE = re.compile(r"(?m)^\t.*")
_CONFIG_OPTIONS = {"-c", "--config", "--config-file", "--rcfile"}
_DOES_NOTHING = {"echo", "printf", "true", "exit", "set", "export", "fi", "done", ":"}

_Script = tuple[str, str, str]
"""Its text, its folder, and the file that holds it unless the user wrote it as a check."""


@dataclass(slots=True)
class Reach:
    """What some checks run. Paths are from the repository's root."""

    calls: list[Call] = field(default_factory=list)
    ends: list[Call] = field(default_factory=list)
    """The calls that do the work: not those that only start others, or only print."""
    scripts: set[str] = field(default_factory=set)
    """Also the files that a command is given as its configuration."""
    package_scripts: set[str] = field(default_factory=set)
    texts: list[tuple[str, str]] = field(default_factory=list)
    """Each file with a part of it that takes effect: not other targets' recipes or scripts."""

    @property
    def programs(self) -> set[str]:
        return {call.program for call in self.calls}

    @property
    def tools(self) -> set[str]:
        return set(map(tool_of, self.ends))

    @property
    def only_lints(self) -> bool:
        """Whether the checks read the code, and run no test."""
        return bool(self.ends) and self.tools <= LINTERS


def reach_of(
    checks: Sequence[str], read: Callable[[str], str], root: str = "", *, every_script: bool = False
) -> Reach:
    """`read` gives a file's text, which is empty if there is no such file.

    `root` is the repository's absolute path, if the checks may use it. `every_script` also
    follows those that may be the program under test.
    """
    reach, seen = Reach(), set[tuple[str, str]]()

    def follow(script: str, start: str, source: str) -> None:
        if (script, start) in seen or start.startswith(("..", "/")):
            return
        seen.add((script, start))
        for call in calls_in(script, start, root):
            reach.calls.append(call)
            inner = list(_started_by(reach, call, source, read, every_script))
            if not inner and call.program not in _DOES_NOTHING:
                reach.ends.append(call)
            for each in inner:
                follow(*each)

    for check in checks:
        follow(check, "", "")
    return reach


def _started_by(
    reach: Reach, call: Call, source: str, read: Callable[[str], str], every_script: bool
) -> Iterator[_Script]:
    """The scripts that a call runs in turn. The files that it uses are added to `reach`."""
    program, words, operands, folder = call.program, call.words, call.operands, call.folder
    files = [words[0]] if "/" in words[0] else []
    runs_a_file = program == "bun" and any("." in word for word in operands[:2])
    if program in PACKAGE_MANAGERS | RUN_SEVERAL and operands and not runs_a_file:
        found = scripts_for(call, read)
        reach.package_scripts.update(found.names)
        reach.texts += ((found.manifest, text) for text in found.texts)
        yield from ((text, found.folder, source) for text in (*found.texts, found.other) if text)
    elif _INTERPRETER.fullmatch(program) and operands:
        if "-m" in words[:5] and program.startswith("python"):
            yield _module_call(call), folder, source
        elif _SHELL.fullmatch(program) and re.fullmatch(r"-\w*c", words[1]):
            yield operands[0], folder, source
        elif "--test" not in words and "--check" not in words and tool_of(call) != "bun test":
            files.append(operands[runs_a_file and operands[0] == "run"])
    elif program == "coverage" and "-m" in words:
        yield _module_call(call), folder, source
    elif program in ("make", "just", "tox"):
        yield from _recipes(reach, call, read)
    else:
        given = [part for word in words[1:] for part in word.split("=", 1)]
        named = (value for option, value in pairwise(given) if option in _CONFIG_OPTIONS)
        is_a_tool = tool_of(call) in ("pytest", "jest", "vitest", "mocha", *LINTERS)
        configs = [joined(folder, value) for value in named if is_a_tool]
        reach.scripts.update(configs)
        reach.texts += ((path, read(path)) for path in configs if every_script)

    for written in files:
        # A variable at the start most likely holds the script's own folder, or the root.
        places = {posixpath.dirname(source), ""} if _VARIABLE_FOLDER.match(written) else {folder}
        for path in (joined(place, _VARIABLE_FOLDER.sub("", written)) for place in places):
            # Further down, a script also runs the program that it tests.
            is_followed = every_script or not source or _HARNESS.search(path)
            if is_followed and not path.startswith(("..", "/")):
                reach.scripts.add(path)
                reach.texts.append((path, text := read(path)))
                is_shell = _SHELL.fullmatch(program) or re.match(r"#!.*\b(ba|z|da)?sh\b", text)
                if is_shell and not path.endswith(("mvnw", "gradlew")):
                    yield _OWN_FOLDER.sub("$OWN_FOLDER", text), folder, path


def _module_call(call: Call) -> str:
    return shlex.join(call.words[call.words.index("-m") + 1 :])


def _recipes(reach: Reach, call: Call, read: Callable[[str], str]) -> Iterator[_Script]:
    def read_makefile(path: str) -> str:
        reach.texts.append((path, _RECIPE.sub("", text := read(path))))
        return text

    folder, arguments = call.folder, call.words[1:]
    if call.program == "make":
        folder, file, lines = makefile.recipes_for(arguments, folder, read_makefile)
        reach.scripts.add(file)
    elif call.program == "just":
        file, lines = justfile.recipes_for(arguments, folder, read)
        reach.scripts.add(file)
    elif call.operands in ([], ["py"]) and (
        tox := tox_config.base_environment(lambda name: read(joined(folder, name)))
    ):
        file, lines = joined(folder, tox.file), tox.commands
    else:
        return
    reach.texts += ((file, line) for line in lines)
    yield from ((line, folder, file) for line in lines)
