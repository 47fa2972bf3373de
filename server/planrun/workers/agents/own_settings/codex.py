"""Codex: a key from the environment, and whether a project's rules would switch asking off.

It loads AGENTS.md and the project's `.codex` folder by itself.
"""

import ast
import json
import tomllib
from pathlib import Path

from planrun.workers.agents.config import AgentConfig, Json, Place

KEY_VARIABLES = ("CODEX_API_KEY", "OPENAI_API_KEY")
RULES = ".codex/rules"
_PROVIDER = "openai-with-key"


def carry_over(place: Place) -> AgentConfig:
    # It reads only the first of the two.
    has_override = (place.workdir / "AGENTS.override.md").exists()
    loads = ("AGENTS.override.md" if has_override else "AGENTS.md",)
    return AgentConfig(config=_provider_for_key(place), loads=loads)


def _provider_for_key(place: Place) -> Json:
    """The adapter takes a key only as a login, which Codex would then store in its home folder."""
    variable = next((name for name in KEY_VARIABLES if place.env.get(name)), None)
    home = place.folder("CODEX_HOME", ".codex")
    if not variable or (home / "auth.json").exists() or place.env.get("MODEL_PROVIDER"):
        return {}
    try:
        file = home / "config.toml"
        users = tomllib.loads(file.read_text(encoding="utf-8")) if file.exists() else {}
        users |= json.loads(place.env.get("CODEX_CONFIG", "").strip() or "{}")
    except (OSError, ValueError, TypeError):
        return {}
    has_other_login = (
        users.get("model_provider", "openai") != "openai"
        or users.get("cli_auth_credentials_store") in ("keyring", "auto")
        or users.get("forced_login_method") == "chatgpt"
        or "profile" in users
    )
    if has_other_login or place.env.get("DEFAULT_AUTH_REQUEST"):
        return {}
    provider = {"name": "OpenAI", "env_key": variable, "wire_api": "responses"}
    if address := users.get("openai_base_url") or place.env.get("OPENAI_BASE_URL"):
        provider["base_url"] = address
    return {"model_provider": _PROVIDER, "model_providers": {_PROVIDER: provider}}


def unasked_by(workdir: Path) -> str | None:
    """The folder of rules that would let it run commands unasked. Nothing switches those off."""
    return RULES if any(map(_may_allow, (workdir / RULES).glob("*.rules"))) else None


def _may_allow(file: Path) -> bool:
    """The rules are Starlark. Only plain calls that forbid or prompt are known to be harmless."""
    try:
        statements = ast.parse(file.read_bytes()).body
        for statement in statements:
            match statement:
                case ast.Expr(ast.Call(ast.Name("prefix_rule"), [], keywords)):
                    given = {each.arg: ast.literal_eval(each.value) for each in keywords}
                    if given.get("decision") not in ("forbidden", "prompt"):
                        return True
                case _:
                    return True
    except (OSError, SyntaxError, ValueError, TypeError, RecursionError):
        return True
    return False
