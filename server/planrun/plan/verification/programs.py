"""The programs that may run unasked as a check, and the forms in which they may."""

import re
from collections.abc import Sequence
from enum import IntEnum
from itertools import pairwise

from planrun.plan.late_regex import late_regex


class Use(IntEnum):
    """What a command is good for. A chain of commands has the highest use among its parts."""

    SHOWS = 0
    """It only prints or sets the scene, so its exit code says nothing of the work."""
    PROBES = 1
    """It reads files, and fails if they are not as it says."""
    TESTS = 2
    """A test runner, linter or compiler."""
    OTHER = 3
    """Nothing shows that it ends by itself and changes nothing."""


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SHOWS = _names("cat head tail wc echo printf true pwd stat file du nl cut tr cd exit")
SEARCHES = _names("grep egrep fgrep rg ls find")
_TOOLS = _names(
    "pytest py.test unittest doctest tox nox mypy pyright basedpyright pylint flake8 pycodestyle"
    " pyflakes bandit compileall lint-imports jest vitest mocha ava tsc vue-tsc tsgo svelte-check"
    " eslint oxlint stylelint markdownlint markdownlint-cli2 shellcheck bats yamllint actionlint"
    " hadolint staticcheck rspec rubocop phpunit pest phpstan psalm ctest luacheck busted swiftlint"
    " ktlint cppcheck gcc g++ cc clang clang++ javac rustc"
)
_FORMATTERS = _names("black isort prettier rustfmt clang-format stylua")
_SUBCOMMANDS = {
    "go": "test|vet|build",
    "cargo": "test|check|clippy|build|nextest run|fmt .*--check",
    "ruff": "check|format .*--(check|diff)",
    "biome": "check|lint|ci",
    "golangci-lint": "run",
    "deno": "test|lint|check|fmt .*--check",
    "dotnet": "test|build|format .*--verify-no-changes",
    "swift": "test|build",
    "zig": "test|build( test)?$",
    "mix": "test|compile|credo|dialyzer|format .*--check-formatted",
    "flutter": "test|analyze",
    "dart": "test|analyze",
    "playwright": "test",
    "cypress": "run",
    "next": "build|lint",
    "vite": "build",
    "astro": "build|check",
    "ng": "build|lint",
    "hardhat": "test|compile",
    "forge": "test|build",
    "rails": "test",
    "cmake": "--build(?!.*install)",
    "terraform": "validate|fmt .*-check",
    "helm": "lint",
    "mkdocs": "build",
    "openspec": "validate",
    "manage.py": "test|check",
    "artisan": "test",
}
_LAUNCHER = late_regex(
    r"(npx( --no-install)?|bunx|(pnpm|yarn|bundle) exec|(uv|poetry|pipenv|pdm|hatch) run"
    r"( --(frozen|locked|no-sync|all-extras|dev|(extra|group|project|directory) \S+))*"
    r"|(python[\d.]*|coverage run) -m|timeout \d+[sm]?|time|env) "
)
_PACKAGE_MANAGERS = _names("npm pnpm yarn bun composer turbo")
_TASK_RUNNERS = _names("make just task rake mvn mvnw gradle gradlew")
_TAKES_A_VALUE = _names("-C -w -F -f -pl --prefix --filter --workspace --cwd --dir --tests")
_INTERPRETER = late_regex(r"(ba|z|da)?sh|python[\d.]*|node|tsx|ruby|php")
_CHECKING = late_regex(
    r"(:?[\w-]+:(?=[a-z]+$)|(run|ci|unit|e2e|integration|smoke|docs|go|py|js|ts|type|fmt)[-_:.])?"
    r"(tests?|spec|lint|(type-?)?checks?|tsc|vet|verify|validate|build|compile)(?![a-z])"
)
_TEST_SCRIPT = late_regex(
    r"((run[-_]?)?(all[-_])?(tests?|checks?|lint(er)?)([-_].*)?|.*[-_.](tests?|spec))"
    r"\.(sh|bash|py|[cm]?[jt]s|rb|php)"
)
_ACTING = late_regex(
    r"(^|[-_:.])(fix|write|watch|dev|serve|start|ui|debug|open|update|deploy|publish|release|push"
    r"|upload|install|setup|prep|prepare|generate|seed|reset|migrate|docker|image|live|prod"
    r"|production|staging|drop|purge|delete|remove|clean(up)?|(tear)?down|send|repair|regen\w*"
    r"|(format|fmt)(?![-_:.]check))(?![a-z])",
    re.IGNORECASE,
)
_ACTING_VALUE = late_regex(r"-.*(deploy|publish|upload|regen|purge)", re.IGNORECASE)
_ACTING_OPTION = late_regex(
    r"--?(fix(?!tures)|write|apply|watch(?!\w*=false)|looponfail|continuous|serve|ui$|open|headed"
    r"|i?pdb|debug|inspect|interactive|init$|install|update|snapshot-update|bless|auto-?correct"
    r"|auto-gen|add-noqa|in-place|exec|toolexec|fuzz|pre$|pre=|hostname-bin|output(=|$)|basetemp"
    r"|help$|version$)"
)
_ACTING_LETTERS = {
    "tsc": "-w",
    "vue-tsc": "-w",
    "jest": "-u",
    "vitest": "-u -w watch dev init",
    "mocha": "-w",
    "ava": "-u -w",
    "playwright": "-u",
    "pytest": "-f",
    "rubocop": "-a -A -x",
    "prettier": "-w",
    "clang-format": "-i",
    "ruff": "-w",
    "vite": "-w",
    "tail": "--follow",
    "file": "-C",
}
_FIND_ACTS = late_regex(r"-(delete|exec|ok|fprint|fls)")
_SAFE_VARIABLE = late_regex(
    r"(CI|TZ|LANG|LC_ALL|NO_COLOR|FORCE_COLOR|PYTHONPATH|CGO_ENABLED|GOOS|GOARCH|RUST_LOG"
    r"|RUST_BACKTRACE|DJANGO_SETTINGS_MODULE|QT_QPA_PLATFORM)=.*|\w+_ENV=test"
)
_ACTIVATES = late_regex(r"(source|\.) \S*venv/bin/activate")


def use_of(words: Sequence[str]) -> Use:
    """`words` are those of one simple command, without their quotes."""
    while words and _SAFE_VARIABLE.fullmatch(words[0]):
        words = words[1:]
    if not words:
        return Use.OTHER
    program, arguments = words[0].rpartition("/")[2], words[1:]
    line = " ".join((program, *arguments))
    if _ACTIVATES.fullmatch(line):
        return Use.SHOWS
    if launcher := _LAUNCHER.match(line):
        return use_of(words[launcher[0].count(" ") :])
    letters = _ACTING_LETTERS.get(program, "").split()
    if "=" in words[0] or any(word in letters or _ACTING_OPTION.match(word) for word in arguments):
        return Use.OTHER
    follows = program == "tail" and any(re.match(r"-\w*[fF]", word) for word in arguments)
    if follows or any(map(_ACTING_VALUE.match, arguments)):
        return Use.OTHER
    if "/" not in words[0] and (use := _of_a_reader(program, arguments)) is not None:
        return use
    writes_outside = any(a == "-o" and b.startswith(("/", "~", "..")) for a, b in pairwise(words))
    if writes_outside or any("://" in word for word in arguments):
        return Use.OTHER
    if _INTERPRETER.fullmatch(program):
        return _of_an_interpreter(program, arguments)
    if program in _PACKAGE_MANAGERS:
        return _of_a_package_manager(program, arguments)
    is_run = words[0].startswith(("./", "../")) or ("/" in words[0] and program.endswith("sh"))
    is_script = is_run and _is_test_script(words)
    return Use.TESTS if is_script or _is_a_tool(program, arguments) else Use.OTHER


def _of_a_reader(program: str, arguments: Sequence[str]) -> Use | None:
    operands = [word for word in arguments if not word.startswith("-")]
    if program in _SHOWS:
        return Use.SHOWS
    if program == "find":
        return Use.OTHER if any(map(_FIND_ACTS.match, arguments)) else Use.SHOWS
    if program == "ls":
        return Use.PROBES if operands else Use.SHOWS
    if program in ("test", "[", "[["):
        has_operator = any(re.fullmatch(r"-[a-zA-Z]{1,2}|!?==?", word) for word in arguments)
        return Use.PROBES if has_operator else Use.OTHER
    if program in SEARCHES or program in ("diff", "cmp", "jq", "py_compile"):
        return Use.PROBES if operands else Use.OTHER
    if program == "json.tool":
        return Use.PROBES if len(operands) == 1 else Use.OTHER
    if program == "git" and arguments:
        # What `git diff` compares is committed by the time that a check runs.
        shows = arguments[0] in ("status", "log", "diff", "show", "ls-files")
        searches = arguments[0] == "grep" and not any(re.match("-O|--op", w) for w in arguments)
        return Use.SHOWS if shows else Use.PROBES if searches else Use.OTHER
    return None


def _of_an_interpreter(program: str, arguments: Sequence[str]) -> Use:
    at = next((at for at, word in enumerate(arguments) if word[:1] != "-"), len(arguments))
    options, script = set(arguments[:at]), arguments[at:]
    only_parses = {"node": "--check", "ruby": "-c", "php": "-l", "bash": "-n", "sh": "-n"}
    if script and options in ({only_parses.get(program)}, {"-c"} if program == "node" else None):
        return Use.PROBES
    if not all(re.fullmatch(r"--test\S*|--experimental\S+|-[uxB]", each) for each in options):
        return Use.OTHER
    is_framework = script and script[0].rpartition("/")[2] in ("manage.py", "artisan")
    if is_framework:
        return use_of(script)
    return Use.TESTS if "--test" in options or (script and _is_test_script(script)) else Use.OTHER


def _of_a_package_manager(program: str, arguments: Sequence[str]) -> Use:
    operands = _operands(arguments)
    if operands[:1] == ["workspace"]:
        operands = operands[2:]
    if operands[:1] in (["run"], ["run-script"]):
        operands = operands[1:]
    if not operands or "-u" in arguments or "-w" in arguments[-1:]:
        return Use.OTHER
    if program != "npm" and operands[0] in (*_TOOLS, *_FORMATTERS, *_SUBCOMMANDS, "exec"):
        return use_of(arguments[arguments.index(operands[0]) + (operands[0] == "exec") :])
    # turbo takes several scripts, and the others pass the rest on to the first.
    scripts = operands if program == "turbo" else operands[:1]
    acts = any(word in ("watch", "dev") for word in operands)
    return Use.TESTS if all(map(_is_checking, scripts)) and not acts else Use.OTHER


def _is_a_tool(program: str, arguments: Sequence[str]) -> bool:
    if program in _TASK_RUNNERS:
        return _all_check(program, _operands(arguments))
    if program in _FORMATTERS:
        return any(word in ("--check", "--check-only", "--dry-run") for word in arguments)
    if program in ("tox", "nox"):
        return not any(_ACTING.search(word) or word in ("exec", "format") for word in arguments)
    if form := _SUBCOMMANDS.get(program):
        return bool(re.match(rf"({form})(?!\S)", " ".join(arguments)))
    return program in _TOOLS


def _all_check(program: str, operands: Sequence[str]) -> bool:
    if any("=" in word for word in operands):
        return False
    targets = [word for word in operands if word != "clean" or program == "make"]
    checks = (_is_checking(word) or word in ("all", "package", "assemble") for word in targets)
    return all(checks) if targets else program == "make"


def _operands(arguments: Sequence[str]) -> list[str]:
    pairs = zip(("", *arguments), arguments, strict=False)
    return [word for before, word in pairs if word[:1] != "-" and before not in _TAKES_A_VALUE]


def _is_checking(name: str) -> bool:
    """Whether the name of a script or target says that it only checks."""
    return bool(_CHECKING.match(name) or name == "format-check") and not _ACTING.search(name)


def _is_test_script(words: Sequence[str]) -> bool:
    name = words[0].rpartition("/")[2]
    return bool(_TEST_SCRIPT.fullmatch(name)) and not any(map(_ACTING.search, (name, *words[1:])))
