"""A Rust crate or workspace."""

import re

from planrun.config.detect.manifests import section, strings
from planrun.config.projects.folder import Folder
from planrun.config.projects.model import Project
from planrun.engine.messages.check_folders import is_within

_FILE = "Cargo.toml"
_A_TEST = re.compile(r"#\[(\w+::)*(rs)?test\b|//[/!] ```")


def find(folder: Folder) -> Project | None:
    manifest = folder.table(_FILE)
    if not folder.has(_FILE) or ("workspace" not in manifest and _is_a_member(folder)):
        return None
    # With a package at its root, a plain `cargo test` leaves out the other members.
    scope = " --workspace" if "workspace" in manifest else ""
    sources = (folder.text(name) for name in folder.files if name.endswith(".rs"))
    is_tested = not folder.path or any(map(_A_TEST.search, sources))
    checks = [folder.step(f"cargo test{scope}", _FILE, optional=not is_tested)]
    lints = section(manifest, "lints") | section(manifest, "workspace", "lints")
    used = re.findall(r"\bclippy\b.*", folder.automation)
    if used or "clippy" in lints or folder.has("clippy.toml", ".clippy.toml"):
        is_strict = re.search(r"(-D|--deny)[ =]?warnings", folder.automation)
        command = f"cargo clippy{scope} --all-targets{' -- -D warnings' if is_strict else ''}"
        checks.append(folder.step(command, _FILE, optional=True))
    if folder.has("rustfmt.toml", ".rustfmt.toml") or re.search(r"cargo .*fmt", folder.automation):
        checks.append(folder.step("cargo fmt --all --check", _FILE, optional=True))
    name = str(section(manifest, "package").get("name", ""))
    return Project(folder.path, (), tuple(checks), (name,), "rust")


def _is_a_member(folder: Folder) -> bool:
    for parent in folder.parents():
        if "workspace" in (manifest := parent.table(_FILE)):
            excluded = strings(section(manifest, "workspace").get("exclude"))
            return not any(is_within(folder.path, parent.at(each).path) for each in excluded)
    return False
