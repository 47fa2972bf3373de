"""Puts a real, pinned agent on a test machine's PATH, aimed at a scripted model.

    with real_agent("claude", project.env, scratch) as model:
        model.script = {"developer": [{"run": "touch made"}, {"say": "Done."}]}
        project.run(plan, "--agent", "claude")

`env` is changed in place, so do this before starting an editor with it. It must be a cleared
environment with a fresh HOME, as `tests.support.machine` makes.
"""

import json
import shlex
import shutil
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

from planrun.workers.agents.profiles import PROFILES
from tests.e2e.agents.model import PORT, URL, ScriptedModel

HERE = Path(__file__).parent
_KEY = "not-a-real-key"
_CODEX_CONFIG = f"""\
model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false

[model_providers.scripted]
name = "Scripted"
base_url = "{URL}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
"""


def _claude(home):
    return {
        "ANTHROPIC_BASE_URL": URL,
        "ANTHROPIC_API_KEY": _KEY,
        "CLAUDE_CODE_MAX_RETRIES": "1",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }


def _codex(home):
    (home / ".codex").mkdir(exist_ok=True)
    (home / ".codex" / "config.toml").write_text(_CODEX_CONFIG)
    return {"SCRIPTED_KEY": _KEY}


def _opencode(home):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{URL}/v1", "apiKey": _KEY},
        "models": {name: {"tool_call": True} for name in ("usual", "other")},
    }
    config = {"model": "scripted/usual", "provider": {"scripted": provider}, "autoupdate": False}
    return {"OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_CONFIG_CONTENT": json.dumps(config)}


def _gemini(home):
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
        "general": {"enableAutoUpdate": False},
    }
    (home / ".gemini").mkdir(exist_ok=True)
    (home / ".gemini" / "settings.json").write_text(json.dumps(settings))
    (home / ".gemini" / ".env").write_text(f"GEMINI_API_KEY={_KEY}\n")
    return {
        "GOOGLE_GEMINI_BASE_URL": URL,
        "GEMINI_MODEL": "gemini-2.5-pro",
        "GEMINI_CLI_NO_RELAUNCH": "true",
    }


def _qwen(home):
    (home / ".qwen").mkdir(exist_ok=True)
    settings = {"privacy": {"usageStatisticsEnabled": False}}
    (home / ".qwen" / "settings.json").write_text(json.dumps(settings))
    return {"OPENAI_BASE_URL": f"{URL}/qwen", "OPENAI_API_KEY": _KEY, "OPENAI_MODEL": "scripted"}


AGENTS = {"claude": _claude, "codex": _codex, "opencode": _opencode}
"""Those that go through every scenario."""
ALL_AGENTS = {**AGENTS, "gemini": _gemini, "qwen": _qwen}


@contextmanager
def real_agent(name, env, scratch, modules=HERE / "node_modules"):
    """Gives the `ScriptedModel`."""
    # `opencode-ai` only picks a platform's package with an install script, so those are pinned.
    folders = (modules / ".bin", *modules.glob("opencode-linux-*/bin"))
    programs = (folder / PROFILES[name].command[0] for folder in folders)
    program = next(filter(Path.exists, programs), None)
    assert program, f"The agents are not installed. Run `npm ci` in {HERE}."
    unshare = shutil.which("unshare")
    assert unshare and subprocess.run([unshare, "-rn", "true"], check=False).returncode == 0, (
        "Real agents run only in a network of their own, and `unshare -rn` does not work here."
    )
    with closing(ScriptedModel()) as model:
        isolated = [unshare, "-rn", sys.executable, "-I", "-S", HERE / "isolate.py"]
        command = shlex.join(map(str, [*isolated, model.socket_path, PORT, program]))
        launcher = scratch / f"{name}-bin" / program.name
        launcher.parent.mkdir()
        launcher.write_text(f'#!/bin/sh\nunset HTTPS_PROXY\nexec {command} "$@"\n')
        launcher.chmod(0o755)
        env |= ALL_AGENTS[name](Path(env["HOME"]))
        # A sandbox lets through what a variable names.
        env["SCRIPTED_MODEL"] = str(model.socket_path)
        env |= {"PATH": f"{launcher.parent}:{env['PATH']}", "SHELL": shutil.which("bash")}
        yield model
