"""The copies of git's config that a lane's commands see, so that they write to none of the user's.

No copy says where the user's hooks are. A hook manager would install its own there.
"""

import os
import re
import shlex
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from planrun.repo.files import remove
from planrun.repo.git import Git

_HOOKS = re.compile(r"(?i)core\.hookspath$|hook\..+\.event$")
_NEVER_COPIED = re.compile(
    r"core\.(bare|worktree|repositoryformatversion|fsmonitor|splitindex|ignorestat)$"
    r"|(include|includeif|gc|maintenance)\.|extensions\.(?!objectformat|partialclone)"
    r"|.*\.push(url|insteadof)$"
)
_VARIABLES = {"global": "GIT_CONFIG_GLOBAL", "system": "GIT_CONFIG_SYSTEM"}
# `GIT_CONFIG_GLOBAL` outranks HOME, but a test that gives git a HOME of its own expects the config
# there to count. And some tools drop every `GIT_` variable before they start git.
# The wrapper leaves PATH, since the user's own `git` may be one that looks for the next on PATH.
_GIT_WRAPPER = """\
#!/bin/sh
here={folder}
if [ "$HOME" = {home} ]; then
  export GIT_CONFIG_GLOBAL="${{GIT_CONFIG_GLOBAL-$here/global}}"
elif [ "$GIT_CONFIG_GLOBAL" = "$here/global" ]; then
  unset GIT_CONFIG_GLOBAL
fi
case $PATH in *"$here:"*) PATH=${{PATH%%"$here:"*}}${{PATH#*"$here:"}} ;; esac
exec {git} "$@"
"""


class Setting(NamedTuple):
    scope: str
    key: str
    value: str


def settings_to_copy(git: Git) -> list[Setting]:
    """In git's order, with included files read in."""
    fields, found = git.paths("config", "--list", "--show-scope", "-z"), []
    for scope, entry in zip(fields[::2], fields[1::2], strict=True):
        key, has_value, value = entry.partition("\n")
        if not (_NEVER_COPIED.match(key) or _HOOKS.match(key)):
            found.append(Setting(scope, key, value if has_value else "true"))
    return found


def config_file(settings: Iterable[tuple[str, str]]) -> str:
    return "".join(_entry(key, value) for key, value in settings)


def _entry(key: str, value: str) -> str:
    def quoted(text: str) -> str:
        return '"{}"'.format(re.sub(r'["\\]', r"\\\g<0>", text).replace("\n", r"\n"))

    section, _, name = key.rpartition(".")
    section, has_subsection, subsection = section.partition(".")
    heading = f"{section} {quoted(subsection)}" if has_subsection else section
    return f"[{heading}]\n\t{name} = {quoted(value)}\n"


class OuterConfig(NamedTuple):
    """The global and the system config of one lane."""

    folder: Path

    def rewrite(self, settings: list[Setting]) -> None:
        remove(self.folder)
        self.folder.mkdir(mode=0o700)  # A config may hold a token.
        for scope in _VARIABLES:
            text = config_file((each.key, each.value) for each in settings if each.scope == scope)
            (self.folder / scope).write_bytes(os.fsencode(text))
        if "GIT_CONFIG_GLOBAL" not in os.environ:
            named = {"folder": self.folder, "home": Path.home(), "git": shutil.which("git")}
            script = _GIT_WRAPPER.format_map({k: shlex.quote(str(v)) for k, v in named.items()})
            (self.folder / "git").write_bytes(os.fsencode(script))
            (self.folder / "git").chmod(0o700)

    def in_force(self, env: Mapping[str, str]) -> dict[str, str]:
        """`env`, changed so that git uses these copies."""
        # Settings in the environment are numbered, so one can be renamed but not taken out.
        hooks = (n for n in env if n.startswith("GIT_CONFIG_KEY_") and _HOOKS.match(env[n]))
        return {
            **env,
            **dict.fromkeys(hooks, "planrun.unused"),
            **{name: str(self.folder / scope) for scope, name in _VARIABLES.items()},
            "PATH": os.pathsep.join([str(self.folder), env["PATH"]]),
        }
