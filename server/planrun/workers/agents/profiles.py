"""The built-in agents, as data: how to start each, make it ask, make it read-only, pick a model."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from planrun.workers.agents.config import AgentConfig, Json, Place, merged
from planrun.workers.agents.own_settings import claude, codex, files, gemini, opencode, qwen

_MODEL = "{model}"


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
    carry_over: Callable[[Place], AgentConfig]
    """What it keeps of the user's and the project's own settings, on top of the others."""
    companion: str | None = None
    """The program that people know it by, where `command` is only an adapter for that."""
    unasked_by: Callable[[Path], str | None] = lambda _: None
    """Names what in a folder would let it run commands unasked, with no way to switch that off."""
    without_own_sandbox: Mapping[str, str] | None = None
    """For one that has a sandbox of its own: the variables that end that, and its asking too."""
    config_variable: str | None = None
    retries_silently: bool = False
    """It says nothing for as long as its provider keeps refusing it."""
    reads_ignored_files: bool = True
    rewrites: tuple[str, ...] = ()
    """Files of the project that it brings up to date as it starts, which is no task's work."""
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
            session={
                "claudeCode": {
                    "options": {"tools": ["Read", "Grep", "Glob"], "strictMcpConfig": True}
                }
            }
        ),
        carry_over=claude.carry_over,
        model=AgentConfig(env={"ANTHROPIC_MODEL": _MODEL}),
    ),
    "codex": Profile(
        title="Codex",
        command=("codex-acp",),
        package="@agentclientprotocol/codex-acp@2.13.0",
        companion="codex",
        login="run `codex login`, or set OPENAI_API_KEY",
        key_variables=codex.KEY_VARIABLES,
        credentials=(("CODEX_HOME", ".codex", "auth.json"),),
        unasked_by=codex.unasked_by,
        without_own_sandbox={"INITIAL_AGENT_MODE": "agent-full-access"},
        carry_over=codex.carry_over,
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
            config={"experimental": {"continue_loop_on_deny": True}},
            mode=opencode.AGENT,
        ),
        read_only=AgentConfig(),
        carry_over=opencode.carry_over,
        model=AgentConfig(config={"model": _MODEL}),
    ),
    "gemini": Profile(
        title="Gemini CLI",
        command=("gemini", "--acp"),
        package="@google/gemini-cli@0.72.0",
        retries_silently=True,
        login="run `gemini` and sign in, or set GEMINI_API_KEY",
        key_variables=(*gemini.KEY_VARIABLES, "GOOGLE_APPLICATION_CREDENTIALS"),
        credentials=(
            ("GEMINI_CLI_HOME", "", ".gemini/oauth_creds.json"),
            ("GEMINI_CLI_HOME", "", ".gemini/.env"),
        ),
        asking=AgentConfig(mode="default"),
        carry_over=gemini.carry_over,
        reads_ignored_files=False,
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
        carry_over=qwen.carry_over,
        rewrites=(qwen.SETTINGS,),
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


class Launch(NamedTuple):
    """How to start an agent in one place."""

    argv: tuple[str, ...]
    env: dict[str, str]
    session: Json | None = None
    """For `session_for`."""
    loads: tuple[str, ...] = ()
    """The rule files that it loads by itself."""


def launch_for(agent: Agent, place: Place) -> Launch:
    """No file of the user's is written."""
    argv, env = agent.command, dict(place.env)
    if (profile := agent.profile) is None:
        return Launch(argv, env)
    variable, carried = profile.config_variable, profile.carry_over(place)
    config = files.from_variable(env, variable) if variable else {}
    model = [profile.model] if agent.model else []
    for layer in (*profile.layers(place.read_only), carried, *model):
        argv += tuple(_named(arg, agent.model) for arg in layer.args)
        env |= {name: _named(value, agent.model) for name, value in layer.env.items()}
        config = merged(config, {k: _named(v, agent.model) for k, v in layer.config.items()})
    if variable and config:
        env[variable] = json.dumps(config)
    return Launch(argv, env, carried.session, carried.loads)


def session_for(agent: Agent, read_only: bool, carried: Json) -> AgentConfig:
    """What is left to set once the agent has started. `carried` is the launch's `session`."""
    session, mode = carried, None
    for layer in agent.profile.layers(read_only) if agent.profile else ():
        session, mode = merged(session, layer.session), layer.mode or mode
    return AgentConfig(session=session, mode=mode)


def _named(value: Any, model: str | None) -> Any:
    return model if value == _MODEL else value
