"""What a call of a well-known program is for: tests, linting, rewriting files, or watching them."""

import re

from planrun.config.detect.shell_calls import Call

TEST_RUNNERS = frozenset(
    (
        *("pytest", "unittest", "manage.py test", "go test", "cargo test", "mvn", "gradle"),
        *("jest", "vitest", "mocha", "ava", "tap", "uvu", "rstest", "node --test", "bun test"),
    )
)
LINTERS = frozenset(
    (
        *("ruff check", "ruff format", "flake8", "pylint", "black", "isort", "pre-commit"),
        *("mypy", "pyright", "basedpyright", "ty", "pyrefly", "deptry", "codespell"),
        *("eslint", "prettier", "biome", "oxlint", "stylelint", "standard", "xo", "knip"),
        *("tsc", "vue-tsc", "tsgo", "svelte-check", "next lint", "shellcheck"),
        *("gofmt", "golangci-lint", "staticcheck", "go vet", "cargo clippy", "cargo fmt"),
    )
)
_WITH_SUBCOMMAND = ("go", "cargo", "ruff", "next", "bun", "manage.py")
_SAME_AS = {
    "py.test": "pytest",
    "mvnw": "mvn",
    "gradlew": "gradle",
    "_mocha": "mocha",
    "gotestsum": "go test",
    "cargo nextest": "cargo test",
}
_FORMATTERS = ("ruff format", "black", "isort", "cargo fmt", "go fmt", "pre-commit", "prek")
_ONLY_CHECKS = re.compile(r"--check(-only)?|--diff|-c")
_WRITES = re.compile(r"--fix|--write|--apply(-unsafe)?|--in-place|--update-?[Ss]napshots?")
_HAS_A_WATCH_OPTION = (
    *("jest", "vitest", "mocha", "ava", "tap", "rstest", "tsc", "vue-tsc", "react-scripts"),
    *("node", "tsx", "bun", "deno"),
)
_ALWAYS_WATCHES = ("nodemon", "ptw", "pytest-watch", "pytest-watcher", "cargo watch", "watchexec")
WATCH_OPTION = re.compile(r"(?<!\S)--watch(All|-all)?(=true)?(?!\S)")


def tool_of(call: Call) -> str:
    """The program's name, with its subcommand where that decides what it does."""
    name = _SAME_AS.get(call.program, call.program)
    operands = [word for word in call.operands if not word.startswith("+")]
    if name in ("node", "tsx") and "--test" in call.words:
        return "node --test"
    if name.startswith("python") and operands[:1] == ["manage.py"]:
        name, operands = "manage.py", operands[1:]
    if name in _WITH_SUBCOMMAND and operands:
        name = f"{name} {operands[0]}"
    return _SAME_AS.get(name, name)


def rewrites_files(call: Call) -> bool:
    tool, words = tool_of(call), call.words[1:]
    if tool in _FORMATTERS:
        return not any(map(_ONLY_CHECKS.fullmatch, words))
    takes_w = tool in ("gofmt", "gofumpt", "goimports", "prettier")
    tidies = tool == "go mod" and "tidy" in words and "-diff" not in words
    return tidies or (takes_w and "-w" in words) or any(map(_WRITES.fullmatch, words))


def watches(call: Call) -> bool:
    """Whether it would wait for changes to files for ever, even with `CI` set."""
    program, words = call.program, call.words[1:]
    if program == "ng" and words[:1] == ("test",):
        return not {"--watch=false", "--no-watch"} & set(words)
    if program in ("node", "tsx") and "--test" not in words and call.operands:
        # What follows the script's name is the script's.
        words = words[: words.index(call.operands[0])]
    has_option = any(map(WATCH_OPTION.fullmatch, words)) and "false" not in words
    has_short = program in ("vitest", "mocha", "ava", "tsc") and "-w" in words
    return (
        tool_of(call) in _ALWAYS_WATCHES
        or (program in _HAS_A_WATCH_OPTION and (has_option or has_short))
        or (program in ("vitest", "rstest") and words[:1] == ("watch",))
        or (program == "pytest" and "--looponfail" in words)
    )
