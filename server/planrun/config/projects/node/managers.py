"""npm, pnpm, Yarn and Bun: which one a project uses, and how that one installs."""

import re
import sys
from typing import NamedTuple

from planrun.config.detect.manifests import section
from planrun.config.projects.folder import Folder

MANIFEST = "package.json"


class Manager(NamedTuple):
    name: str
    lock_files: tuple[str, ...]
    locked: str
    unlocked: str
    """The options of its install, with a lock file and without one."""

    def run(self, script: str) -> str:
        # `bun test` is Bun's own runner, and not the script.
        is_short = script == "test" and self.name != "bun"
        return f"{self.name} test" if is_short else f"{self.name} run {script}"

    def install(self, folder: Folder) -> str:
        lock = folder.has(*self.lock_files)
        is_modern = folder.has(".yarnrc.yml") or "__metadata:" in folder.text("yarn.lock")[:500]
        if self.name == "yarn" and is_modern:
            return "yarn install --immutable" if lock else "yarn install --no-immutable"
        return f"{self.name} {self.locked if lock else self.unlocked}"


_FROZEN = "install --frozen-lockfile"
_BY_COPY = " --backend=copyfile" if sys.platform == "linux" else ""
"""There Bun would make hard links, through which an install script could edit the cache."""
_MANAGERS = (
    Manager("pnpm", ("pnpm-lock.yaml",), _FROZEN, "install --no-lockfile"),
    Manager("yarn", ("yarn.lock",), _FROZEN, "install --no-lockfile"),
    Manager("bun", ("bun.lock", "bun.lockb"), _FROZEN + _BY_COPY, "install --no-save" + _BY_COPY),
    Manager("npm", ("package-lock.json", "npm-shrinkwrap.json"), "ci", "install --no-package-lock"),
)


def manager_of(folder: Folder) -> Manager:
    """Of several that the signs point to, one that is installed."""
    package = folder.table(MANIFEST)
    declared = str(package.get("packageManager", "")).partition("@")[0]
    scripts = " ".join(map(str, section(package, "scripts").values()))
    has_own_file = {"pnpm": "pnpm-workspace.yaml", "yarn": ".yarnrc.yml", "bun": "bunfig.toml"}

    def signs(manager: Manager) -> tuple[bool, ...]:
        name, is_installed = manager.name, folder.machine.has(manager.name)
        is_locked = bool(folder.has(*manager.lock_files))
        has_file = bool(folder.has(has_own_file.get(name, MANIFEST))) and name != "npm"
        is_used = has_file or (name != "npm" and bool(re.search(rf"\b{name} ", scripts)))
        is_default = name == "npm" and not is_locked
        return name == declared, is_locked, is_locked and is_installed, is_used, is_default

    return max(_MANAGERS, key=signs)
