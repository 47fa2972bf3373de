"""Follows a check through its scripts, make targets and package scripts, to all that it runs."""

import posixpath
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from planrun.config.detect.makefile import recipes_for
from planrun.config.detect.manifests import parse_table, section

_SHELL = re.compile(r"(ba|z|da)?sh|source|\.")
_INTERPRETER = re.compile(rf"{_SHELL.pattern}|python[\d.]*|node|deno|bun|tsx|ruby|perl|php")
_WRAPPERS = {"env", "exec", "time", "npx", "uv", "poetry", "run", "!", "if", "then", "else", "do"}
_PACKAGE_MANAGERS = {"npm", "pnpm", "yarn"}
_OWN_FOLDER = re.compile(r"""\$\(dirname\s+"?\$\{?(0|BASH_SOURCE[^"\s)]*)\}?"?\)|\$\{0%/\*\}""")
_VARIABLE_FOLDER = re.compile(r"^\$\{?\w+\}?/")
_HARNESS = re.compile(r"(^|[/_.-])(checks?|tests?|ci|lint|verify|validate|runtests?)([/_.-]|$)")
_RECIPE = re.compile(r"(?m)^\t.*")
_CONFIG_OPTIONS = {"-c", "--config", "--config-file", "--rcfile"}
_ONLY_LAUNCHES = {"make", "cargo", "go", "python", "python3", "echo", *_PACKAGE_MANAGERS}
_ONLY_READS = {
    *("ruff", "flake8", "pylint", "black", "isort", "mypy", "pyright", "pre-commit"),
    *("eslint", "prettier", "biome", "tsc", "shellcheck", "gofmt", "golangci-lint"),
    *("go vet", "cargo clippy", "cargo fmt"),
}


@dataclass(slots=True)
class Reach:
    """What some checks run. Paths are from the repository's root."""

    programs: set[str] = field(default_factory=set)
    scripts: set[str] = field(default_factory=set)
    """Also the files that a command is given as its configuration."""
    package_scripts: set[str] = field(default_factory=set)
    texts: list[tuple[str, str]] = field(default_factory=list)
    """Each file with a part of it that takes effect: not other targets' recipes or scripts."""

    @property
    def only_lints(self) -> bool:
        """Whether the checks read the code, and run no test."""
        return bool(self.programs & _ONLY_READS) and self.programs <= _ONLY_READS | _ONLY_LAUNCHES


def reach_of(
    checks: Sequence[str], read: Callable[[str], str], root: str = "", *, every_script: bool = False
) -> Reach:
    """`read` gives a file's text, which is empty if there is no such file.

    `root` is the repository's absolute path, if the checks may use it. `every_script` also
    follows those that may be the program under test.
    """
    reach, seen = Reach(), set[tuple[str, str]]()
    # Each script has its folder, and the file that holds it unless the user wrote it as a check.
    queue = [(check, "", "") for check in checks]
    while queue:
        script, start, source = queue.pop()
        if (script, start) in seen or start.startswith(("..", "/")):
            continue
        seen.add((script, start))
        for folder, words in _simple_commands(script, start, root):
            queue += _follow(reach, words, folder, source, read, every_script)
    return reach


def _follow(
    reach: Reach,
    words: list[str],
    folder: str,
    source: str,
    read: Callable[[str], str],
    every_script: bool,
) -> Iterator[tuple[str, str, str]]:
    """Adds one command to `reach`, and gives the scripts that it runs in turn."""
    program = posixpath.basename(words[0])
    operands = [word for word in words[1:] if not word.startswith("-")]
    reach.programs.add(program)
    files = [words[0]] if "/" in words[0] else []
    if _INTERPRETER.fullmatch(program) and operands:
        if "-m" in words[:3]:
            yield shlex.join(words[words.index("-m") + 1 :]), folder, source
        elif _SHELL.fullmatch(program) and re.fullmatch(r"-\w*c", words[1]):
            yield operands[0], folder, source
        elif "--test" not in words and "--check" not in words:
            files.append(operands[0])
    elif program == "coverage" and "-m" in words:
        yield shlex.join(words[words.index("-m") + 1 :]), folder, source
    elif program in ("go", "cargo") and operands:
        reach.programs.add(f"{program} {operands[0]}")
    elif program == "make":

        def read_makefile(path: str) -> str:
            reach.texts.append((path, _RECIPE.sub("", text := read(path))))
            return text

        place, makefile, recipes = recipes_for(words[1:], folder, read_makefile)
        reach.scripts.add(makefile)
        reach.texts += ((makefile, recipe) for recipe in recipes)
        yield from ((recipe, place, makefile) for recipe in recipes)
    elif program in _PACKAGE_MANAGERS and (names := [w for w in operands if w != "run"]):
        manifest = posixpath.normpath(posixpath.join(folder, "package.json"))
        defined = section(parse_table(manifest, read(manifest)), "scripts")
        called = [f"{when}{names[0]}" for when in ("pre", "", "post")]
        reach.package_scripts.update(called)
        scripts = [str(defined[name]) for name in called if name in defined]
        reach.texts += ((manifest, script) for script in scripts)
        yield from ((script, folder, source) for script in scripts)
        if names[0] not in defined:
            yield shlex.join(names[names[0] == "exec" :]), folder, source
    else:
        given = [part for word in words[1:] for part in word.split("=", 1)]
        named = (value for option, value in pairwise(given) if option in _CONFIG_OPTIONS)
        is_a_tool = program in ("pytest", "jest", "vitest", "mocha", *_ONLY_READS)
        configs = [_path(folder, value) for value in named if is_a_tool]
        reach.scripts.update(configs)
        reach.texts += ((path, read(path)) for path in configs if every_script)

    for written in files:
        # A variable at the start most likely holds the script's own folder, or the root.
        places = {posixpath.dirname(source), ""} if _VARIABLE_FOLDER.match(written) else {folder}
        for path in (_path(place, _VARIABLE_FOLDER.sub("", written)) for place in places):
            # Further down, a script also runs the program that it tests.
            is_followed = every_script or not source or _HARNESS.search(path)
            if is_followed and not path.startswith(("..", "/")):
                reach.scripts.add(path)
                reach.texts.append((path, text := read(path)))
                if _SHELL.fullmatch(program) or re.match(r"#!.*\b(ba|z|da)?sh\b", text):
                    yield _OWN_FOLDER.sub("$OWN_FOLDER", text), folder, path


def _path(folder: str, written: str) -> str:
    return posixpath.normpath(posixpath.join(folder, written))


def _simple_commands(script: str, folder: str, root: str) -> Iterator[tuple[str, list[str]]]:
    """Each command of a script with its folder, without leading assignments or wrappers."""
    # A line's end stays, since it is what ends a comment.
    separated = script.replace("\\\n", "").replace("\n", "\n; ")
    lexer = shlex.shlex(separated, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        tokens = list(lexer)
    except ValueError:
        tokens = separated.split()
    words = list[str]()
    for token in (*tokens, ";"):
        if root and f"{token}/".startswith(f"{root}/"):
            token = f"./{posixpath.relpath(token, posixpath.join(root, folder))}"
        if token and set(token) <= set("();&|"):
            if words[:1] == ["cd"] and len(words) > 1:
                folder = folder if "$" in words[1] else _path(folder, words[1])
            elif words:
                yield folder, words
            words = []
        elif words or not (token in _WRAPPERS or re.match(r"\w+=|-", token)):
            words.append(token)
