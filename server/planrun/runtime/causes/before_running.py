"""The programs that a setup or a check will not find, as far as that shows without running it."""

import os
from collections.abc import Sequence
from pathlib import Path

from planrun.config.detect.manifests import small_text
from planrun.runtime.causes.manifests import manifests_in, names_package
from planrun.runtime.causes.programs import TOOLCHAINS, is_on_path, not_on_path, package_of
from planrun.workers.process.environment import lane_environment
from planrun.workers.shell.shell_programs import programs_of

_LOCKS = ("uv.lock", "poetry.lock", "package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock")


def missing_program(root: Path, command: str, setup: Sequence[str]) -> str | None:
    """Names one, with the mend. `setup` are the commands that run before it, and may install it."""
    env = lane_environment(os.environ, root, root)
    for name in programs_of(command):
        if not is_on_path(name, env) and not (setup and _may_be_installed(root, name, setup)):
            return not_on_path(name)
    return None


def _may_be_installed(root: Path, name: str, setup: Sequence[str]) -> bool:
    if name == "python" or (name in TOOLCHAINS and "corepack" in " ".join(setup)):
        return True
    if name in TOOLCHAINS:
        return any(names_package([each], name) and name not in programs_of(each) for each in setup)
    manifests = [root / path for path in manifests_in(root)]
    folders = {root, *(file.parent for file in manifests)}
    own = (f / place / name for f in folders for place in (".venv/bin", "node_modules/.bin"))
    files = (*manifests, *(folder / lock for folder in folders for lock in _LOCKS))
    texts = [*setup, *map(small_text, files)]
    # Nothing shows what a script of the user's own installs.
    is_opaque = any(not programs_of(each) or "make" in programs_of(each) for each in setup[:1])
    return is_opaque or any(map(os.path.exists, own)) or names_package(texts, package_of(name))
