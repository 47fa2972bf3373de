"""A language's runtime or compiler of another version than the project asks for."""

import posixpath
import re
import shutil
from pathlib import Path

from planrun.config.detect.manifests import parse_table, section, text_of
from planrun.runtime.causes.failure import Failure

_REFUSALS = {
    "Python": r"requires a different Python|No interpreter found for Python"
    r"|incompatible with the project's Python requirement|Python version .* is not supported by",
    "Node.js": r"^npm (error|ERR!) notsup Required: .*node|The engine \"node\" is incompatible"
    r"|Your Node version is incompatible",
    "Go": r"requires go ?>= ?\d|module requires Go \d|toolchain not available|^go: download go\d",
    "Rust": r"requires rustc \d|rustc [\d.]+ is not supported|feature `edition\d+` is required",
    "Java": r"invalid (target|source) release|release version \d+ not supported"
    r"|Unsupported class file major version|compiled by a more recent version of the Java",
}
_TOO_NEW = re.compile(
    r"SyntaxError|ImportError|No module named|has no attribute|is not a (function|constructor)"
    r"|is not defined|bad option|ERR_UNKNOWN_(BUILTIN_MODULE|FILE_EXTENSION)|ERR_REQUIRE_ESM"
)
"""How code fails that is written for a later version."""
_Version = tuple[int, ...]


def refused_by_a_tool(failure: Failure) -> str | None:
    for language, pattern in () if failure.names_tests else _REFUSALS.items():
        if line := next((line for line in failure.lines if re.search(pattern, line)), None):
            said = " ".join(line.split())[:200]
            return f'It needs another version of {language}: "{said}". {_mend(language)}'
    return None


def older_than_declared(failure: Failure) -> str | None:
    """npm only warns of that, and nothing checks it where no package is installed."""
    if not _TOO_NEW.search(failure.output):
        return None
    if warned := re.search(
        r"This version of \w+ requires at least Node\S* \S+", failure.whole_output
    ):
        return f'It needs another version of Node.js: "{warned[0]}". {_mend("Node.js")}'
    for language, manifest, table, key, installed in (
        ("Node.js", "package.json", "engines", "node", _node_version),
        ("Python", "pyproject.toml", "project", "requires-python", _python_version),
    ):
        path = posixpath.normpath(f"{failure.folder}/{manifest}")
        declared = section(parse_table(manifest, failure.manifests.get(path, "")), table)
        wanted = str(declared.get(key, ""))
        if (least := _least_of(wanted)) and (here := installed(failure)) and here < least[:2]:
            return (
                f"It may need a later {language}: {path} asks for {wanted[:60]}, and it ran "
                f"with {'.'.join(map(str, here))}. {_mend(language)}"
            )
    return None


def _mend(language: str) -> str:
    return f"Install the {language} that the project asks for, and put it first on PATH."


def _least_of(wanted: str) -> _Version:
    """The lowest version that a range such as `^20.1 || >=22` allows. Empty if it has none."""
    found = [re.search(r"(?:^|[>^~=,]=?)\s*v?(\d[\d.]*)", part) for part in _alternatives(wanted)]
    return min(_numbers(each[1]) if each else () for each in found)


def _alternatives(wanted: str) -> list[str]:
    return [re.sub(r"(<=?|!=)\s*[\w.*]+", "", part).strip() for part in wanted.split("||")]


def _numbers(text: str) -> _Version:
    return tuple(map(int, re.findall(r"\d+", text)))


def _program(failure: Failure, name: str) -> Path | None:
    found = shutil.which(name, path=failure.env["PATH"])
    return Path(found).resolve() if found else None


def _node_version(failure: Failure) -> _Version:
    if said := re.search(r"Node\.js v(\d+\.\d+)", failure.output):
        return _numbers(said[1])
    node = _program(failure, "node")
    header = text_of(node.parent.parent / "include/node/node_version.h") if node else ""
    return tuple(map(int, re.findall(r"#define NODE_M(?:AJ|IN)OR_VERSION (\d+)", header)))


def _python_version(failure: Failure) -> _Version:
    own = failure.lane / failure.folder / ".venv/bin/python"
    python = own.resolve() if own.exists() else _program(failure, "python3")
    return _numbers(python.name) if python and re.fullmatch(r"python\d\.\d+", python.name) else ()
