"""The built-in agents, as data: how to start each, make it ask, make it read-only, pick a model."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from planrun.errors import PlanrunError

Json = Mapping[str, Any]
_MODEL = "{model}"


@dataclass(frozen=True, slots=True)
class AgentConfig:
    """One layer of an agent's configuration. Later layers win."""

    args: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    config: Json = field(default_factory=dict)
    """Merged into the JSON that the profile's `config_variable` holds."""
    session: Json = field(default_factory=dict)
    """The `_meta` of `session/new`."""
    mode: str | None = None
    """For `session/set_mode`."""


@dataclass(frozen=True, slots=True, eq=False)
class Profile:
    """How to drive one of the built-in agents."""

    title: str
    command: tuple[str, ...]
    package: str
    """Pinned, since on an older Node npm would silently take an old one that acts otherwise."""
    login: str
    asking: AgentConfig
    read_only: AgentConfig
    """On top of `asking`."""
    model: AgentConfig
    """`{model}` stands for the model's name."""
    companion: str | None = None
    """The program that people know it by, where `command` is only an adapter for that."""
    own_rules: str | None = None
    """Where a repository can let it run commands unasked, with no way to switch that off."""
    config_variable: str | None = None
    retries_silently: bool = False
    """It says nothing for as long as its provider keeps refusing it."""
    key_variables: tuple[str, ...] = ()
    credentials: tuple[tuple[str, str, str], ...] = ()
    """Each is a variable that names a folder, that folder's default under HOME, and a file."""

    @property
    def install(self) -> str:
        return f"npm install -g {self.package}"

    def signs_of_login(self, env: Mapping[str, str]) -> str | None:
        """What suggests that the user is logged in, in words.

        None proves nothing: a login may be kept in the system's keychain.
        """
        for name in self.key_variables:
            if env.get(name):
                return f"{name} is set"
        for variable, default, name in self.credentials:
            folder = env.get(variable) or (env.get("HOME") and Path(env["HOME"], default))
            if folder and Path(folder, name).is_file():
                return f"{Path(folder, name)} exists"
        return None

    def layers(self, read_only: bool) -> tuple[AgentConfig, ...]:
        return (self.asking, self.read_only) if read_only else (self.asking,)


PROFILES: Mapping[str, Profile] = {
    "claude": Profile(
        title="Claude Code",
        command=("claude-agent-acp",),
        package="@agentclientprotocol/claude-agent-acp@0.101.0",
        companion="claude",
        login="run `claude auth login`, or set ANTHROPIC_API_KEY",
        key_variables=(
            "ANTHROPIC_API_KEY",
            "ANTHROPIC_AUTH_TOKEN",
            "CLAUDE_CODE_OAUTH_TOKEN",
            "CLAUDE_CODE_USE_BEDROCK",
            "CLAUDE_CODE_USE_VERTEX",
        ),
        credentials=(("CLAUDE_CONFIG_DIR", ".claude", ".credentials.json"),),
        asking=AgentConfig(
            mode="default",
            session={
                "claudeCode": {
                    # A repository's own settings could switch asking off.
                    "options": {"settingSources": ["user"]},
                    # Its retries are otherwise silent, and those of a 401 go on for minutes.
                    "emitRawSDKMessages": [{"type": "system", "subtype": "api_retry"}],
                }
            },
        ),
        # Its plan mode can still write.
        read_only=AgentConfig(
            session={"claudeCode": {"options": {"tools": ["Read", "Grep", "Glob"]}}}
        ),
        model=AgentConfig(env={"ANTHROPIC_MODEL": _MODEL}),
    ),
    "codex": Profile(
        title="Codex",
        command=("codex-acp",),
        package="@agentclientprotocol/codex-acp@2.13.0",
        companion="codex",
        login="run `codex login`",
        key_variables=("CODEX_API_KEY", "OPENAI_API_KEY"),
        credentials=(("CODEX_HOME", ".codex", "auth.json"),),
        own_rules=".codex/rules",
        config_variable="CODEX_CONFIG",
        # In this mode its sandbox lets nothing write, so every change has to be asked for.
        asking=AgentConfig(env={"INITIAL_AGENT_MODE": "read-only"}),
        read_only=AgentConfig(),
        model=AgentConfig(config={"model": _MODEL}),
    ),
    "opencode": Profile(
        title="opencode",
        command=("opencode", "acp"),
        package="opencode-ai@1.19.5",
        retries_silently=True,
        login="run `opencode auth login`",
        key_variables=(
            "OPENCODE_API_KEY",
            "ANTHROPIC_API_KEY",
            "OPENAI_API_KEY",
            "OPENROUTER_API_KEY",
        ),
        credentials=(("XDG_DATA_HOME", ".local/share", "opencode/auth.json"),),
        config_variable="OPENCODE_CONFIG_CONTENT",
        asking=AgentConfig(
            # A repository's own settings could switch asking off.
            env={"OPENCODE_DISABLE_PROJECT_CONFIG": "1"},
            config={
                # It hangs when a subagent needs permission, so it gets no `task` tool.
                "permission": {
                    "edit": "ask",
                    "bash": "ask",
                    "webfetch": "ask",
                    "websearch": "ask",
                    "task": "deny",
                },
                "experimental": {"continue_loop_on_deny": True},
            },
        ),
        read_only=AgentConfig(
            config={"permission": {"*": "deny", "read": "allow", "grep": "allow", "glob": "allow"}}
        ),
        model=AgentConfig(config={"model": _MODEL}),
    ),
    "gemini": Profile(
        title="Gemini CLI",
        command=("gemini", "--acp"),
        package="@google/gemini-cli@0.72.0",
        retries_silently=True,
        login="run `gemini` and sign in, or set GEMINI_API_KEY",
        key_variables=("GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_APPLICATION_CREDENTIALS"),
        credentials=(("GEMINI_CLI_HOME", "", ".gemini/oauth_creds.json"),),
        # In a folder that it trusts, a repository's own settings could switch asking off.
        asking=AgentConfig(env={"GEMINI_CLI_TRUST_WORKSPACE": "false"}, mode="default"),
        read_only=AgentConfig(mode="plan"),
        model=AgentConfig(args=("--model", _MODEL)),
    ),
    "qwen": Profile(
        title="Qwen Code",
        command=("qwen", "--acp"),
        package="@qwen-code/qwen-code@0.24.4",
        retries_silently=True,
        login="run `qwen` and type /auth, or set OPENAI_API_KEY, OPENAI_BASE_URL and OPENAI_MODEL",
        key_variables=("DASHSCOPE_API_KEY", "OPENAI_API_KEY"),
        credentials=(("QWEN_HOME", ".qwen", "oauth_creds.json"),),
        # Outside its safe mode, a repository's own settings could switch asking off.
        asking=AgentConfig(args=("--safe-mode", "--approval-mode", "default"), mode="default"),
        read_only=AgentConfig(mode="plan"),
        model=AgentConfig(args=("--model", _MODEL)),
    ),
}
"""In order of preference."""


class Agent(NamedTuple):
    """The agent and model that are chosen for a piece of work."""

    name: str
    protocol: Literal["command", "acp"]
    command: tuple[str, ...]
    model: str | None = None
    profile: Profile | None = None


def launch_for(
    agent: Agent, env: Mapping[str, str], read_only: bool
) -> tuple[tuple[str, ...], dict[str, str]]:
    """The agent's command line and environment. No file of the user's is written."""
    argv, launched = agent.command, dict(env)
    if (profile := agent.profile) is None:
        return argv, launched
    config = _users_config(profile.config_variable, env)
    for layer in (*profile.layers(read_only), *([profile.model] if agent.model else [])):
        argv += tuple(_named(arg, agent.model) for arg in layer.args)
        launched |= {name: _named(value, agent.model) for name, value in layer.env.items()}
        config = _merged(config, {k: _named(v, agent.model) for k, v in layer.config.items()})
    if profile.config_variable and config:
        launched[profile.config_variable] = json.dumps(config)
    return argv, launched


def session_for(agent: Agent, read_only: bool) -> AgentConfig:
    """What is left to set once the agent has started."""
    session: Json = {}
    mode = None
    for layer in agent.profile.layers(read_only) if agent.profile else ():
        session, mode = _merged(session, layer.session), layer.mode or mode
    return AgentConfig(session=session, mode=mode)


def _named(value: Any, model: str | None) -> Any:
    return model if value == _MODEL else value


def _users_config(variable: str | None, env: Mapping[str, str]) -> Json:
    if not variable or not env.get(variable, "").strip():
        return {}
    try:
        config = json.loads(env[variable])
    except ValueError:
        config = None
    if not isinstance(config, dict):
        raise PlanrunError(
            f"{variable} is not a plain JSON object, so planrun cannot add its own settings to "
            "it. Mend or unset it."
        )
    return config


def _merged(below: Json, above: Json) -> Json:
    """The keys of `above` come last, because in opencode the last rule that matches wins."""
    merged = {key: value for key, value in below.items() if key not in above}
    for key, value in above.items():
        both = isinstance(value, Mapping) and isinstance(below.get(key), Mapping)
        merged[key] = _merged(below[key], value) if both else value
    return merged
