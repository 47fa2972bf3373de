"""A Go module. `./...` stops at a module within it, so each is a project of its own."""

import re

from planrun.config.projects.folder import Folder
from planrun.config.projects.model import Project

_GOLANGCI = tuple(f".golangci.{suffix}" for suffix in ("yml", "yaml", "toml", "json"))


def find(folder: Folder) -> Project | None:
    if not folder.has("go.mod"):
        return None
    is_tested = not folder.path or any(name.endswith("_test.go") for name in folder.files)
    checks = [folder.step("go test ./...", "go.mod")] if is_tested else []
    checks.append(folder.step("go vet ./...", "go.mod", optional=True))
    if config := folder.has(*_GOLANGCI):
        checks.append(folder.step("golangci-lint run", config, optional=True))
    names = re.findall(r'(?m)^module\s+"?([^\s"]+)', folder.text("go.mod"))
    return Project(folder.path, (), tuple(checks), tuple(names), "go")
