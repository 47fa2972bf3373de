"""Lets an agent keep its sessions and renew its login, and keeps its settings as they are."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from planrun.workers.agents.profiles import PROFILES, Agent
from planrun.workers.agents.state_folders import (
    NEVER_EMPTY,
    STATE_FOLDERS,
    cloud_logins,
    started_by,
)
from planrun.workers.sandbox.policy import Backend, Policy


def allow(policy: Policy, backend: Backend, agent: Agent | None, env: Mapping[str, str]) -> None:
    """The logins of all other agents are hidden."""
    own = _programs_of(agent) if agent else []
    for name, folders in STATE_FOLDERS.items():
        for folder in folders:
            path = folder.path(env)
            policy.set("read", (path / setting for setting in folder.settings))
            if name not in own:
                policy.set("hidden", (path / login for login in folder.logins))
                continue
            writable = folder.writable(env)
            for each in (path, *writable):
                each.mkdir(mode=0o700, parents=True, exist_ok=True)
            policy.set("write", writable)
            missing = dict(folder.needs)
            if backend.mounts and path in writable:
                # Only what exists can be mounted read-only.
                names = (each for each in folder.settings if each not in NEVER_EMPTY)
                missing |= {each: "{}\n" if each.endswith(".json") else "" for each in names}
            for entry, text in missing.items():
                _make_if_missing(path, entry, text)
    for name in own:
        policy.set("read", cloud_logins(name, env))
    if "claude" in own and sys.platform == "darwin":
        # It saves a renewed login in the keychain, whose files it writes itself.
        policy.set("write", [Path.home() / "Library/Keychains"])


def unguarded_settings(backend: Backend, agent: Agent, env: Mapping[str, str]) -> Iterator[Path]:
    """Those that the backend may not keep the agent from making or changing."""
    for folder in (each for name in _programs_of(agent) for each in STATE_FOLDERS[name]):
        if folder.path(env) in folder.writable(env):
            files = (folder.path(env) / setting for setting in folder.settings)
            for file in files:
                is_unmounted = backend.mounts and file.name in NEVER_EMPTY
                if not backend.guards_inside or file.is_symlink() or is_unmounted:
                    yield file


def _programs_of(agent: Agent) -> list[str]:
    return [name for name in PROFILES if PROFILES[name] is agent.profile] or started_by(
        agent.command
    )


def _make_if_missing(folder: Path, name: str, text: str) -> None:
    with suppress(FileExistsError):
        if name.endswith("/"):
            (folder / name).mkdir()
        else:
            with (folder / name).open("x") as file:
                file.write(text)
