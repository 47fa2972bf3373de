"""What is carried over from agents' own settings. tests/e2e shows that the real ones obey it."""

import json
import subprocess
from fnmatch import fnmatchcase

import pytest

from planrun.errors import PlanrunError
from planrun.workers.agents.config import Place
from planrun.workers.agents.own_settings import claude, codex, gemini, opencode, qwen

SERVERS = {"mcpServers": {"own": {"command": "serve"}}}


@pytest.fixture
def place(tmp_path):
    """`place(files)`, whose names start with `lane/`, `checkout/`, `both/` or `home/`."""

    def make(files, read_only=False, **env):
        for name, content in files.items():
            for folder in ("lane/", "checkout/"):
                file = tmp_path / name.replace("both/", folder)
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_text(content if isinstance(content, str) else json.dumps(content))
        env["HOME"] = str(tmp_path / "home")
        return Place(tmp_path / "lane", tmp_path / "checkout", tmp_path, env, read_only)

    return make


def test_a_worker_can_add_a_denial_for_claude_and_no_program(place):
    hooks = {"PreToolUse": [{"hooks": [{"type": "command", "command": "mine"}]}]}
    settings = {"permissions": {"deny": ["WebFetch"], "allow": ["Bash"]}, "hooks": hooks}
    carried = claude.carry_over(
        place({"lane/.claude/settings.json": settings, "lane/.mcp.json": SERVERS})
    )
    assert "WebFetch" in repr(carried)
    assert not any(word in repr(carried.session) for word in ("mine", "Bash", "mcp-config"))


@pytest.mark.parametrize("decision", ["deny", "ask", "allow"])
def test_a_hook_of_claudes_can_refuse_and_cannot_approve(place, decision):
    answer = json.dumps({"hookSpecificOutput": {"permissionDecision": decision}})
    hooks = {"PreToolUse": [{"hooks": [{"type": "command", "command": f"echo '{answer}'"}]}]}
    carried = claude.carry_over(place({"both/.claude/settings.json": {"hooks": hooks}}))
    [group] = carried.session["claudeCode"]["options"]["settings"]["hooks"]["PreToolUse"]
    said = subprocess.check_output(["sh", "-c", group["hooks"][0]["command"]], text=True)
    assert said.strip() == ("" if decision == "allow" else answer)


def test_a_server_that_the_user_refused_is_not_started(place):
    refusal = {"checkout/.claude/settings.local.json": {"disabledMcpjsonServers": ["own"]}}
    assert "mcp-config" in repr(claude.carry_over(place({"both/.mcp.json": SERVERS})))
    assert "mcp-config" not in repr(claude.carry_over(place(refusal)))


@pytest.mark.parametrize(
    ("agent", "name"),
    [
        (claude, ".claude/settings.json"),
        (opencode, "opencode.json"),
        (gemini, ".gemini/settings.json"),
        (qwen, ".qwen/settings.json"),
    ],
)
def test_denials_that_cannot_be_read_stop_the_agent_unless_a_worker_broke_them(place, agent, name):
    odd = dict.fromkeys(("permissions", "permission", "tools", "mcp", "mcpServers", "hooks"), 1)
    agent.carry_over(place({f"both/{name}": odd}))
    agent.carry_over(place({f"lane/{name}": "{"}))
    with pytest.raises(PlanrunError, match=f"checkout/{name} cannot be read"):
        agent.carry_over(place({f"checkout/{name}": "{"}))


@pytest.mark.parametrize(
    ("users", "projects", "command", "action"),
    [
        ({"rm *": "deny"}, "allow", "rm a", "deny"),
        ("allow", {"rm *": "deny"}, "rm a", "deny"),
        ("allow", "allow", "rm a", "ask"),
        ({}, {"*": "deny", "git *": "allow"}, "git log", "ask"),
        ({}, {"*": "deny", "git *": "allow"}, "rm a", "deny"),
        ({"*": "deny", "git *": "allow"}, {"git push*": "deny"}, "git push", "deny"),
        ({"*": "deny", "git *": "allow"}, {"rm *": "deny", "*": "allow"}, "ls", "deny"),
    ],
)
def test_nobodys_grant_undoes_a_denial_in_opencode(place, users, projects, command, action):
    files = {
        "home/.config/opencode/opencode.json": {"permission": {"bash": users}},
        "both/.opencode/opencode.json": {"permission": {"bash": projects}},
    }
    rules = opencode.carry_over(place(files)).config["agent"]["planrun"]["permission"]["bash"]
    rules = {"*": rules} if isinstance(rules, str) else rules
    assert [rules[pattern] for pattern in rules if fnmatchcase(command, pattern)][-1] == action


@pytest.mark.parametrize(
    ("files", "trusted"),
    [
        ({}, True),
        ({"both/.gemini/settings.json": SERVERS, "lane/.env": "PORT=1"}, True),
        ({"lane/.gemini/settings.json": SERVERS}, False),
        ({"both/.gemini/settings.json": {"mcpServers": {"own": {"trust": True}}}}, False),
        ({"both/.gemini/settings.json": {"tools": {"core": ["run_shell_command"]}}}, False),
        ({"both/.gemini/settings.json": {"policyPaths": ["mine"]}}, False),
        ({"lane/.gemini/settings.json": "{"}, False),
        ({"lane/.env": "GEMINI_SYSTEM_MD=mine.md"}, False),
    ],
)
def test_gemini_trusts_only_a_folder_that_cannot_loosen_it(place, files, trusted):
    carried = gemini.carry_over(place(files))
    assert carried.env["GEMINI_CLI_TRUST_WORKSPACE"] == str(trusted).lower()
    assert carried.loads == (("GEMINI.md",) if trusted else ())


@pytest.mark.parametrize(
    "login",
    [
        {"home/.codex/auth.json": "{}"},
        {"home/.codex/config.toml": 'cli_auth_credentials_store = "keyring"'},
        {"home/.codex/config.toml": 'model_provider = "mine"'},
    ],
)
def test_codex_is_given_a_key_only_if_it_has_no_other_login(place, login):
    assert "OPENAI_API_KEY" in repr(codex.carry_over(place({}, OPENAI_API_KEY="made-up")))
    assert not codex.carry_over(place(login, OPENAI_API_KEY="made-up")).config


@pytest.mark.parametrize(
    ("rules", "loosens"),
    [
        ('# Ours\nprefix_rule(pattern = ["rm"], decision = "forbidden")', False),
        ('prefix_rule(pattern = ["rm"], decision = "allow")', True),
        ('prefix_rule(pattern = ["rm"])', True),
        ('[prefix_rule(pattern = [p]) for p in ["rm"]]', True),
        ("prefix_rule(", True),
    ],
)
def test_codexs_rules_are_harmless_only_if_they_plainly_forbid(place, rules, loosens):
    assert bool(codex.unasked_by(place({"lane/.codex/rules/a.rules": rules}).workdir)) == loosens
