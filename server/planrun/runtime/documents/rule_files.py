"""Knows the files in which a project tells coding agents how to work."""

import re
from collections.abc import Iterable
from pathlib import Path

from planrun.repo.git import Git

_IN_ANY_FOLDER = (
    "AGENTS.md",
    "AGENTS.override.md",
    "CLAUDE.md",
    "CLAUDE.local.md",
    "GEMINI.md",
    "QWEN.md",
)
_AT_THE_TOP = (
    *_IN_ANY_FOLDER,
    ".specify/memory/constitution.md",
    "memory/constitution.md",
    ".claude/CLAUDE.md",
    ".claude/rules/**/*.md",
    ".cursor/rules/**/*.mdc",
    ".cursor/rules/**/*.md",
    ".cursorrules",
    ".kiro/steering/**/*.md",
    ".github/copilot-instructions.md",
    ".github/instructions/**/*.md",
    ".windsurfrules",
    ".windsurf/rules/*.md",
    ".clinerules",
    ".clinerules/*.md",
    "openspec/project.md",
    *(f".{agent}/skills/*/SKILL.md" for agent in ("agents", "claude", "gemini", "qwen")),
)
_OTHER_PEOPLES = re.compile(
    r"(^|/)(node_modules|vendor|third[_-]party|_*fixtures?_*|test[_-]?data)/"
)


def rule_files(git: Git, ignored: Iterable[str] = ()) -> list[str]:
    """Those in a working folder, committed or not, the general ones first.

    In subfolders, an ignored one is found only if it is among `ignored`.
    """
    root = git.folder
    at_the_top = (file for pattern in _AT_THE_TOP for file in sorted(root.glob(pattern)))
    patterns = [f":(glob)**/{name}" for name in _IN_ANY_FOLDER]
    listed = git.paths("ls-files", "-zco", "--exclude-standard", "--", *patterns)
    nested = {*listed, *(path for path in ignored if Path(path).name in _IN_ANY_FOLDER)}
    found = [file.relative_to(root).as_posix() for file in at_the_top]
    found += sorted(nested, key=lambda path: (path.count("/"), path))
    own = (path for path in dict.fromkeys(found) if not _OTHER_PEOPLES.search(path))
    return [path for path in own if (root / path).is_file()]
