"""The sandbox as a mount namespace, made by the system's own `bwrap`."""

import os
import re
import shutil
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Final

from planrun.workers.process import landlock
from planrun.workers.process.confinement import STATUS_FD, Access, Confinement
from planrun.workers.sandbox.policy import Policy, Screen, rule_for
from planrun.workers.sandbox.trial import error_of

ACCELERATORS = ("dri", "kfd", "kvm", "dxg", "nvidia*")
"""The devices that work needs beyond `/dev/null` and its like."""

_ROOT_KEEPS = {"CHOWN": 0, "DAC_OVERRIDE": 1, "FOWNER": 3, "SETGID": 6, "SETUID": 7, "SETFCAP": 31}
"""None gets past a read-only mount. `tar` and `su` need them, and a nested sandbox the last."""
_DO_NOTHING = ("--", "/bin/sh", "-c", ":")
_KERNEL_SETTINGS = ("/proc/sys", "/proc/sysrq-trigger", "/proc/irq", "/proc/bus")
_INSTALLERS = {
    "apt-get": "apt-get install",
    "dnf": "dnf install",
    "pacman": "pacman -S",
    "zypper": "zypper install",
    "apk": "apk add",
}
_APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_APPARMOR_STEP = (
    "sudo apt-get install apparmor-profiles && sudo install -m 644 "
    "/usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/ && "
    "sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict"
)


class Bubblewrap:
    name: Final = "bubblewrap"
    mounts = guards_inside = True

    def __init__(self) -> None:
        self._program = shutil.which("bwrap")
        self.has_scopes = landlock.version() >= landlock.SCOPES_SINCE

    def problem(self) -> str | None:
        if self._program is None:
            tool = next((_INSTALLERS[n] for n in _INSTALLERS if shutil.which(n)), "apt-get install")
            return (
                f"bubblewrap is not installed. Install it: `sudo {tool} bubblewrap`. "
                f"On Ubuntu 24.04, also let AppArmor run it: `{_APPARMOR_STEP}`."
            )
        if (error := error_of([*self._start, *_DO_NOTHING])) is None:
            return None
        said = f"bubblewrap does not work here ({error})."
        if _APPARMOR_SWITCH.exists() and _APPARMOR_SWITCH.read_text().strip() == "1":
            return f"{said} AppArmor blocks it, as on Ubuntu 24.04. Allow it: `{_APPARMOR_STEP}`."
        return (
            f"{said} It needs user namespaces, which containers block by default. "
            f"On Ubuntu 24.04, let AppArmor run it: `{_APPARMOR_STEP}`."
        )

    @cached_property
    def nests(self) -> bool:
        """AppArmor's profile for it forbids that."""
        inner = (str(self._program), "--unshare-user", "--unshare-net", "--ro-bind", "/", "/")
        return error_of([*self._start, "--", *inner, *_DO_NOTHING]) is None

    def confine(self, policy: Policy) -> Confinement:
        ending = ["--chdir", str(policy.cwd), "--json-status-fd", STATUS_FD, "--"]
        return policy.confinement(self.name)._replace(
            launcher=[*self._start, *_mounts(policy), *ending],
            landlock=(0, landlock.SCOPES, ()) if self.has_scopes else None,
            covered=str(policy.cover.folder) if policy.cover else "",
        )

    @cached_property
    def _start(self) -> list[str]:
        words = [str(self._program), "--ro-bind", "/", "/", "--dev", "/dev"]
        for device in (path for name in ACCELERATORS for path in Path("/dev").glob(name)):
            words += ["--dev-bind-try", str(device), str(device)]
        # Either way `pkill node` stays inside. With scopes, pids in lock files remain true too.
        if self.has_scopes:
            words += ["--bind", "/proc", "/proc"]
        else:
            words += ["--unshare-pid", "--proc", "/proc"]
        if os.geteuid() == 0:
            words += [word for path in _KERNEL_SETTINGS for word in ("--ro-bind-try", path, path)]
            words += ["--cap-drop", "ALL"]
            status = Path("/proc/self/status").read_text(errors="replace")
            held = int(re.findall(r"CapEff:\s*(\w+)", status)[0], 16)
            for name, bit in _ROOT_KEEPS.items():
                words += ["--cap-add", f"CAP_{name}"] if held >> bit & 1 else []
        return words


def _mounts(policy: Policy) -> Iterator[str]:
    """A later mount covers an earlier one, so folders come before what they hold."""
    rules: dict[Path, Access] = dict.fromkeys(policy.named, "read")
    rules |= {p: a for p, a in policy.rules.items() if p == policy.temp or os.path.exists(p)}
    mounts = {path: (path, access) for path, access in rules.items() if _matters(path, rules)}
    if cover := policy.cover:
        access = policy.rules[policy.cwd]
        mounts = {p: mount for p, mount in mounts.items() if not p.is_relative_to(cover.folder)}
        mounts |= {cover.folder: (policy.cwd, access), policy.cwd / ".git": (cover.git_dir, access)}
        mounts |= {folder: (folder, "read") for folder in cover.spared}
        in_sight = tuple(f"{folder}/" for folder in cover.spared)
        mounts |= {p: (p, a) for p, a in rules.items() if str(p).startswith(in_sight)}
    for screen in policy.screens:
        mounts = {
            path: mount
            for path, mount in mounts.items()
            if not (path.is_relative_to(screen.folder) and _is_screened(path, screen))
        }
        mounts = dict(_pieced_together(screen, policy.cwd)) | mounts
    emptied = []
    for target, (source, access) in sorted(mounts.items(), key=lambda each: len(each[0].parts)):
        if policy.screens and source.is_symlink() and target not in rules:
            yield from ("--symlink", os.readlink(source), str(target))
        elif access in ("write", "read"):
            yield from ("--bind-try" if access == "write" else "--ro-bind-try", str(source))
            yield str(target)
        elif target.is_dir():
            yield from ("--perms", "1777") if access == "temporary" and os.geteuid() == 0 else ()
            yield from ("--tmpfs", str(target))
            emptied += [target] if access == "hidden" else []
        else:
            yield from ("--ro-bind", os.devnull, str(target))
    for target in emptied:
        yield from ("--remount-ro", str(target))


def _pieced_together(screen: Screen, cwd: Path) -> Iterator[tuple[Path, tuple[Path, Access]]]:
    """Each folder on the way to what is needed is emptied, and filled from the two sides."""
    top = screen.folder
    ways = {top, *(up for path in screen.needed for up in (path, *path.parents))}
    ways = {up for up in ways if up.is_relative_to(top) and _is_screened(up, screen)}
    ways = {up for up in ways if up.is_dir() and up.resolve() == up}
    for folder in ways:
        own = cwd / folder.relative_to(top)
        entries = own.iterdir() if own.is_dir() and own.resolve() == own else ()
        yield from ((folder / entry.name, (entry, "read")) for entry in entries)
    yield from ((path, (path, "read")) for path in screen.spared if path.parent in ways)
    yield from ((folder, (folder, "hidden")) for folder in ways)


def _is_screened(path: Path, screen: Screen) -> bool:
    return screen.spared.isdisjoint((path, *path.parents))


def _matters(path: Path, rules: dict[Path, Access]) -> bool:
    """Each mount takes time, and a file cannot be renamed or linked from one to another."""
    around = rule_for(path.parent, rules)[1]
    return around != rules[path] and not (around == "temporary" and rules[path] == "hidden")
