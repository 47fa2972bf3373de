"""The part of a policy that is the same for every command: home, caches, keys and temp folders."""

import os
import re
import secrets
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

import planrun
from planrun.workers.process.environment import with_git_config
from planrun.workers.sandbox import credentials
from planrun.workers.sandbox.caches import allow_caches
from planrun.workers.sandbox.policy import Policy, rule_for

SYSTEM_TEMP = ("/tmp", "/var/tmp")
OWN_FILES = tuple(map(os.path.realpath, (sys.prefix, sys.base_prefix, *planrun.__path__)))
"""The hooks of test runners and agents start planrun's Python, and load its files."""
_CS_DARWIN_USER_TEMP_DIR = 65537
_UNSIGNED = {"commit.gpgsign": "false", "tag.gpgsign": "false"}
"""The keys are hidden. planrun signs the commits that it makes of the work."""


def base_policy(cwd: Path, env: dict[str, str]) -> Policy:
    """It also changes `env`, for a command that works in `cwd`."""
    home = Path(env.get("HOME") or Path.home())
    users_temp = Path(env.get("TMPDIR", ""))
    if not (users_temp.is_absolute() and os.path.isdir(users_temp)):
        users_temp = Path("/tmp")
    temp = Path(os.path.realpath(users_temp), f"planrun-{secrets.token_hex(4)}")
    policy = Policy(Path(os.path.realpath(cwd)), temp)
    policy.set("temporary", map(Path, SYSTEM_TEMP))
    if sys.platform == "darwin" and (apples := os.confstr(_CS_DARWIN_USER_TEMP_DIR)):
        # Apple's tools find this folder, and the cache beside it, without TMPDIR.
        policy.set("temporary", [Path(apples).parent])
    policy.set("read", [home])
    allow_caches(policy, home, env)
    # `uvx` and `pipx run` keep planrun itself in a cache.
    policy.set("read", [p for p in map(Path, OWN_FILES) if rule_for(p, policy.rules)[1] == "write"])
    keys = (*credentials.credentials(home, env), *credentials.sockets(env))
    # `KUBECONFIG=/dev/null` and its like say that there is none.
    policy.set("hidden", (path for path in keys if not policy.real_path(path).startswith("/dev/")))
    if (runtime := credentials.runtime_folder(env)) not in (home, users_temp, *temp.parents):
        policy.set("hidden", [runtime])
    policy.set("write", [temp])
    return policy


def finish(policy: Policy, env: Mapping[str, str], texts: Iterable[str]) -> dict[str, str]:
    """Lets a command see what it names in its `texts` or variables. Gives its environment."""
    closed = {
        name
        for name, path in credentials.named_sockets(env).items()
        if name != "DOCKER_HOST" and not _is_open(policy, path)
    }
    kept = {name: value for name, value in env.items() if name not in closed}
    runtime = Path(os.path.realpath(credentials.runtime_folder(env)))
    places = [str(path) for path, access in policy.rules.items() if access == "read"]
    everything = "\0".join((*texts, *kept.values(), *places, *OWN_FILES))
    for folder in SYSTEM_TEMP:
        policy.named.update(_entries_named(Path(folder), everything))
    # fnm keeps the folder that it puts on PATH there.
    policy.named.update(_entries_named(runtime, env.get("PATH", "")))
    kept |= dict.fromkeys({"TMPDIR", "CLAUDE_CODE_TMPDIR"}, str(policy.temp))
    kept |= dict.fromkeys({"TMP", "TEMP"}.intersection(env), str(policy.temp))
    if "XDG_RUNTIME_DIR" in env and not any(p.is_relative_to(runtime) for p in _granted(policy)):
        kept["XDG_RUNTIME_DIR"] = str(policy.temp)
    return with_git_config(kept, _UNSIGNED)


def _is_open(policy: Policy, path: Path) -> bool:
    return rule_for(Path(policy.real_path(path)), policy.rules)[1] != "hidden"


def _granted(policy: Policy) -> list[Path]:
    return [path for path, access in policy.rules.items() if access != "hidden"]


def _entries_named(folder: Path, text: str) -> list[Path]:
    """A name may hold a space, so each beginning of what follows the folder is tried.

    A file that output is sent to is left out, so that the command can make its own.
    """
    found, inside = [], rf"(?<![\w.>-])(?<!> ){re.escape(str(folder))}/(?=([^/\0\n]{{1,255}}))"
    for rest in set(re.findall(inside, text)):
        ends = [*(end.start() for end in re.finditer(r"[^\w-]", rest)), len(rest)]
        names = (rest[:end] for end in reversed(ends[:8]) if rest[:end].strip("."))
        found += [folder / name for name in names if os.path.exists(folder / name)][:1]
    return found
