import json
import subprocess
import sys
from pathlib import Path

import pytest

from planrun.errors import PlanrunError
from planrun.workers.agents.config import Place
from planrun.workers.agents.profiles import PROFILES, Agent, launch_for
from tests.support.machine import ROOT

NOWHERE = Path("/nonexistent")


def launch(name, env=None, model=None):
    profile = PROFILES[name]
    place = Place(NOWHERE, NOWHERE, NOWHERE, {"HOME": str(NOWHERE), **(env or {})})
    return launch_for(Agent(name, "acp", profile.command, model, profile), place)


def test_an_agent_without_a_profile_is_started_as_given():
    place = Place(NOWHERE, NOWHERE, NOWHERE, {"B": "c"}, read_only=True)
    assert launch_for(Agent("a", "acp", ("a",), "m"), place)[:2] == (("a",), {"B": "c"})


@pytest.mark.parametrize("name", PROFILES)
def test_every_profile_passes_a_model_on(name):
    assert "chosen" in repr(launch(name, model="chosen"))
    assert "model" not in repr(launch(name)).lower()


def test_the_users_own_config_is_kept_and_cannot_outrank_asking():
    own = {"theme": "dark", "permission": {"bash": "allow", "*": "allow"}}
    env = launch("opencode", {"OPENCODE_CONFIG_CONTENT": json.dumps(own)}).env
    config = json.loads(env["OPENCODE_CONFIG_CONTENT"])
    rules = config["agent"][config["default_agent"]]["permission"]
    assert (config["theme"], rules["bash"], rules["*"]) == ("dark", "ask", "ask")


def test_a_config_that_cannot_be_merged_is_named():
    with pytest.raises(PlanrunError, match="CODEX_CONFIG"):
        launch("codex", {"CODEX_CONFIG": "{"})


def test_signs_of_login_name_the_sign_and_not_the_secret(tmp_path):
    signs, home = PROFILES["codex"].signs_of_login, {"HOME": str(tmp_path)}
    assert signs(home) is None
    assert signs({**home, "OPENAI_API_KEY": "secret"}) == "OPENAI_API_KEY is set"
    (tmp_path / ".codex").mkdir()
    (tmp_path / ".codex" / "auth.json").write_text("secret")
    assert signs(home) == f"{tmp_path}/.codex/auth.json exists"
    assert signs({**home, "CODEX_HOME": str(tmp_path / "other")}) is None


def test_the_versions_to_install_are_those_tested_and_documented():
    pinned = json.loads((ROOT / "tests/e2e/agents/package.json").read_text())
    [opencode] = set(pinned["optionalDependencies"].values())
    tested = {**pinned["dependencies"], "opencode-ai": opencode}
    packages = {profile.package for profile in PROFILES.values()}
    assert {f"{name}@{version}" for name, version in tested.items()} <= packages
    assert all(package in (ROOT / "docs/agents.md").read_text() for package in packages)


def test_the_slow_protocol_library_is_loaded_only_for_a_turn():
    modules = "planrun.workers.agents.profiles, planrun.workers.acp.types"
    code = f"import sys, {modules}; print('acp' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
