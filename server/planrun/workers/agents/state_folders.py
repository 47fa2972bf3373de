"""Where each agent keeps its sessions and its login, and which files there are its settings."""

import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_LONGEST_SCRIPT = 100_000


class StateFolder(NamedTuple):
    variable: str
    """It stands in for `default`, which is under HOME."""
    default: str
    below: str = ""
    logins: tuple[str, ...] = ()
    settings: tuple[str, ...] = ()
    """What a later session would load or run. A folder's name ends in a slash."""
    enough: tuple[str, ...] | None = None
    """With no login to renew, it needs to write only these folders, and not the whole."""
    needs: tuple[tuple[str, str], ...] = ()
    """The files that it would die trying to make there, each with a text that will do."""

    def path(self, env: Mapping[str, str]) -> Path:
        home = env.get("HOME") or Path.home()
        return Path(env.get(self.variable) or Path(home, self.default), self.below)

    def writable(self, env: Mapping[str, str]) -> list[Path]:
        """A login is renewed under a lock and by a rename, which both need the real folder."""
        folder = self.path(env)
        has_login = any(sys.platform == "darwin" or (folder / n).exists() for n in self.logins)
        if self.enough is None or has_login:
            return [folder]
        return [folder / name for name in self.enough]


_IGNORE = ((".gitignore", "node_modules\npackage*.json\nbun.lock\n.gitignore\n"),)
_SHARED = ("agents/", "commands/", "hooks/", "skills/")
STATE_FOLDERS: Mapping[str, tuple[StateFolder, ...]] = {
    "claude": (
        StateFolder(
            "CLAUDE_CONFIG_DIR",
            ".claude",
            logins=(".credentials.json",),
            settings=(
                *("settings.json", "settings.local.json", ".claude.json", "CLAUDE.md"),
                *(*_SHARED, "rules/", "plugins/", "output-styles/"),
            ),
            enough=("projects", "sessions", "session-env", "shell-snapshots"),
        ),
    ),
    "codex": (
        StateFolder(
            "CODEX_HOME",
            ".codex",
            logins=("auth.json",),
            settings=(
                *("config.toml", "hooks.json", ".env", "AGENTS.md", "AGENTS.override.md"),
                *("agents/", "hooks/", "skills/", "rules/", "prompts/", "plugins/"),
            ),
        ),
    ),
    "opencode": (
        StateFolder("XDG_DATA_HOME", ".local/share", "opencode", logins=("auth.json",)),
        StateFolder("XDG_STATE_HOME", ".local/state", "opencode"),
        StateFolder(
            "XDG_CONFIG_HOME", ".config", "opencode", settings=("",), enough=(), needs=_IGNORE
        ),
    ),
    "gemini": (
        StateFolder(
            "GEMINI_CLI_HOME",
            "",
            ".gemini",
            logins=("oauth_creds.json", ".env"),
            settings=(
                *("settings.json", "trustedFolders.json", ".env", "GEMINI.md"),
                *(*_SHARED, "extensions/", "policies/"),
            ),
        ),
    ),
    "qwen": (
        StateFolder(
            "QWEN_HOME",
            ".qwen",
            logins=("oauth_creds.json",),
            settings=("settings.json", ".env", "QWEN.md", *_SHARED, "extensions/"),
        ),
    ),
}

NEVER_EMPTY = (".env", "AGENTS.override.md", ".claude.json")
"""Even an empty one of these settings would be read in place of another file."""

PROJECT_SETTINGS = (
    *(".claude/settings.json", ".claude/settings.local.json", ".claude/hooks", ".mcp.json"),
    *(".codex", ".gemini/settings.json", ".opencode", "opencode.json", "opencode.jsonc"),
)
"""The files in a project by which an agent starts programs or stops asking."""

_CLOUDS = {
    ".aws": re.compile(r"CLAUDE_CODE_USE_BEDROCK|amazon-bedrock"),
    ".config/gcloud": re.compile(
        r"CLAUDE_CODE_USE_VERTEX|GOOGLE_GENAI_USE_VERTEXAI|-vertex|vertex-ai"
    ),
    ".azure": re.compile(r"CLAUDE_CODE_USE_FOUNDRY"),
}
_STARTS_ONE = re.compile(rf"(?<![.\w-])({'|'.join(STATE_FOLDERS)})(?:(?:-agent)?-acp)?(?![\w./-])")
_NO_PROGRAM = re.compile(r"(?<!\S)#.*|model[= ]\S+")


def started_by(argv: Sequence[str]) -> list[str]:
    """The built-in agents that a command starts, by itself or from a script that it names."""
    texts = list(argv)
    for word in argv:
        with suppress(OSError, ValueError):
            if os.path.isfile(word) and os.path.getsize(word) < _LONGEST_SCRIPT:
                texts.append(Path(word).read_text(errors="replace"))
    return [*dict.fromkeys(_STARTS_ONE.findall(_NO_PROGRAM.sub("", " ".join(texts))))]


def cloud_logins(name: str, env: Mapping[str, str]) -> Iterator[Path]:
    """The credentials of the cloud through which the agent reaches its model, if it does."""
    home = Path(env.get("HOME") or Path.home())
    folder = STATE_FOLDERS[name][0].path(env)
    files = [folder / "settings.json", folder / "config.toml"]
    files += (home / ".config/opencode").glob("opencode.json*") if name == "opencode" else ()
    texts = [variable for variable, value in env.items() if value not in ("", "0", "false")]
    texts += [file.read_text(errors="replace") for file in files if file.is_file()]
    return (home / place for place, sign in _CLOUDS.items() if any(map(sign.search, texts)))
