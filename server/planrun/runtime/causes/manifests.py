"""The files in which a repository says what it depends on."""

import re
from collections.abc import Iterable
from pathlib import Path

from planrun.repo.git import Git

_NAMES = (
    *("package.json", "pnpm-workspace.yaml", "tsconfig*.json", "pyproject.toml", "setup.py"),
    *("setup.cfg", "tox.ini", "pytest.ini", "conftest.py", "*requirements*.txt", "Pipfile"),
    *("requirements/*.txt", "Cargo.toml", "go.mod", "go.work", "pom.xml", "*.gradle*", "Gemfile"),
)
_MOST = 500


def manifests_in(checkout: Path) -> list[str]:
    """The tracked ones, those nearest the root first."""
    found = Git(checkout).paths("ls-files", "-z", "--", *(f":(glob)**/{name}" for name in _NAMES))
    return sorted(found, key=lambda path: path.count("/"))[:_MOST]


def names_package(texts: Iterable[str], name: str) -> bool:
    """Python takes `-`, `_` and `.` in a package's name for the same, and ignores case."""
    spellings = "[-_.]".join(map(re.escape, re.split("[-_.]", name)))
    pattern = re.compile(rf"(?<![\w.-]){spellings}(?![\w.-])", re.IGNORECASE)
    return any(map(pattern.search, texts))
