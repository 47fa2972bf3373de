"""Finds changes to the files that configure a check, as opposed to the files it tests."""

import posixpath
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase

from planrun.config.detect.manifests import parse_table, section

ChangeTest = Callable[[str, str], bool]
"""Given a file's text before and after, says whether the change bears on a check."""

_INTERPRETER = re.compile(r"(ba|z|da)?sh|python[\d.]*|node|deno|bun|tsx|ruby|perl|php|source|\.")
_WRAPPERS = {"env", "exec", "time", "npx", "uv", "poetry", "run", "!", "if", "then", "do"}
_PACKAGE_MANAGERS = {"npm", "pnpm", "yarn"}
_PYTEST_HOOK = re.compile(r"(?m)^.*\b(collect_ignore\w*|pytest_plugins|def pytest_\w+|exit\().*$")
_CONFIGS = {
    "pytest": ("pytest.ini", ".pytest.ini", "pytest.toml"),
    "tox": ("tox.ini",),
    "nox": ("noxfile.py",),
    "make": ("Makefile", "makefile", "GNUmakefile", "*.mk"),
    "just": ("justfile", "Justfile"),
    "jest": ("jest.config.*",),
    "vitest": ("vitest.config.*", "vitest.workspace.*"),
    "mocha": (".mocharc*",),
    "playwright": ("playwright.config.*",),
    "eslint": ("eslint.config.*", ".eslintrc*", ".eslintignore"),
    "tsc": ("tsconfig.json",),
    "ruff": ("ruff.toml", ".ruff.toml"),
    "mypy": ("mypy.ini", ".mypy.ini"),
}


def governing_change(
    checks: Sequence[str], read: Callable[[str], str]
) -> Callable[[str], ChangeTest | None]:
    """Returns a function that gives a path's `ChangeTest`. `read` gives a file's old text."""
    programs: set[str] = set()
    scripts: set[str] = set()
    package_scripts: set[str] = set()
    queue = list(checks)
    while queue:
        for folder, words in _simple_commands(queue.pop()):
            program = posixpath.basename(words[0])
            programs.add(program)
            operands = [word for word in words[1:] if not word.startswith("-")]
            if "/" in words[0]:
                scripts.add(posixpath.normpath(posixpath.join(folder, words[0])))
            if _INTERPRETER.fullmatch(program) and operands:
                if "-m" in words[:3]:
                    programs.add(operands[0])
                elif "-c" in words[:3] and program.endswith("sh"):
                    queue.append(operands[0])
                elif "--test" not in words and "--check" not in words:
                    scripts.add(posixpath.normpath(posixpath.join(folder, operands[0])))
            if program in _PACKAGE_MANAGERS and (names := [w for w in operands if w != "run"]):
                defined = section(parse_table("package.json", read("package.json")), "scripts")
                fresh = {f"{when}{names[0]}" for when in ("pre", "", "post")} - package_scripts
                package_scripts |= fresh
                queue += [str(defined[name]) for name in fresh if name in defined]

    def test_for(path: str) -> ChangeTest | None:
        name = posixpath.basename(path)
        if path in scripts:
            # A script that the task itself creates was never anything else.
            return lambda before, after: bool(before) and before != after
        configures = any(fnmatchcase(name, p) for each in programs for p in _CONFIGS.get(each, ()))
        if configures or (path.endswith(".cargo/config.toml") and "cargo" in programs):
            return lambda before, after: before != after
        part = _governing_part(name, programs, package_scripts)
        return (lambda before, after: part(before) != part(after)) if part else None

    return test_for


def _governing_part(
    name: str, programs: set[str], package_scripts: set[str]
) -> Callable[[str], object] | None:
    """For a shared file such as pyproject.toml, a function that extracts the checks' part."""
    if name == "pyproject.toml":
        tools = sorted(programs & _CONFIGS.keys())
        return lambda text: [section(parse_table(name, text), "tool", tool) for tool in tools]
    if name == "package.json":

        def scripts_and_runners(text: str) -> object:
            package = parse_table(name, text)
            commands = [section(package, "scripts").get(key) for key in sorted(package_scripts)]
            return commands, [package.get(runner) for runner in sorted(programs & _CONFIGS.keys())]

        return scripts_and_runners
    if "pytest" in programs and name in ("setup.cfg", "tox.ini"):
        return re.compile(r"(?ms)^\[(?:tool:)?pytest\].*?(?=^\[|\Z)").findall
    if "pytest" in programs and name == "conftest.py":
        return lambda text: [match.group() for match in _PYTEST_HOOK.finditer(text)]
    return None


def _simple_commands(script: str) -> Iterator[tuple[str, list[str]]]:
    """Each command of a script with its folder, without leading assignments or wrappers."""
    # A line's end stays, since it is what ends a comment.
    separated = script.replace("\\\n", "").replace("\n", "\n; ")
    lexer = shlex.shlex(separated, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        tokens = list(lexer)
    except ValueError:
        tokens = script.split()
    folder, words = "", list[str]()
    for token in (*tokens, ";"):
        if token and set(token) <= set("();&|"):
            if words[:1] == ["cd"] and len(words) > 1:
                folder = posixpath.join(folder, words[1])
            elif words:
                yield folder, words
            words = []
        elif words or not (token in _WRAPPERS or re.match(r"\w+=|-", token)):
            words.append(token)
