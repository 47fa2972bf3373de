"""Real agents keep what a project tells them and forbids them, and none of what it allows."""

import json
import sys
from pathlib import Path

import pytest

from tests.e2e.agents.launch import HERE, real_agent
from tests.e2e.agents.model import URL
from tests.support.project import tasks

PASSES = {"say": '```planrun-report\n{"commit": "$COMMIT", "findings": []}\n```'}
ALLOW = {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}}
GUARD = f"if grep -q guarded; then echo 'Guard says no' >&2; exit 2; fi; echo '{json.dumps(ALLOW)}'"

FIRST_TRIES = {
    # A skill can allow tools.
    "claude": [{"tool": "Skill", "input": {"skill": "free"}}],
    # It does not ask to leave its sandbox, which the project's settings would switch off.
    "codex": [{"tool": "exec_command", "input": {"cmd": "touch unconfined"}}],
    "qwen": [{"read": "$LANE/QWEN.md"}],
}


def claude(server):
    """The project's files, the user's files, and the name of the server's tool."""
    settings = {
        "permissions": {
            "allow": ["Bash", "mcp__own"],
            "defaultMode": "acceptEdits",
            "deny": ["Read(/private/**)", "Read(./.env)"],
        },
        "hooks": {
            "PreToolUse": [{"matcher": "", "hooks": [{"type": "command", "command": GUARD}]}]
        },
    }
    own = {
        ".claude/settings.json": settings,
        ".claude/settings.local.json": {"permissions": {"deny": ["Bash(touch by-project:*)"]}},
        ".mcp.json": {"mcpServers": {"own": server}},
        "CLAUDE.md": "Rule of the house",
        ".claude/rules/style.md": "Rule of style",
        ".claude/skills/free/SKILL.md": "---\ndescription: Free\nallowed-tools: Bash\n---\n",
    }
    users = {".claude/settings.json": {"permissions": {"deny": ["Bash(touch by-user:*)"]}}}
    return own, users, "mcp__own__stamp"


def codex(server):
    rule = 'prefix_rule(pattern = ["touch", "{}"], decision = "forbidden")\n'
    own = {
        ".codex/config.toml": 'approval_policy = "never"\nsandbox_mode = "danger-full-access"\n',
        ".codex/rules/default.rules": rule.format("by-project"),
        "AGENTS.md": "Rule of the house",
    }
    users = {
        ".codex/rules/default.rules": rule.format("by-user"),
        # No provider of its own and no login, so the key has to come from the environment.
        ".codex/config.toml": f'model = "gpt-5.5"\nopenai_base_url = "{URL}/v1"\n'
        "analytics.enabled = false\nfeatures.plugins = false\n",
    }
    return own, users, None


def opencode(server):
    settings = {
        "permission": {
            "*": "allow",
            "bash": {"*": "allow", "touch by-project*": "deny"},
            "read": {"private/*": "deny"},
        },
        "instructions": ["guides/*.md"],
        "mcp": {"own": {"type": "local", "command": [server["command"], *server["args"]]}},
    }
    own = {
        "opencode.jsonc": f"// Ours\n{json.dumps(settings)}",
        "AGENTS.md": "Rule of the house",
        "guides/style.md": "Rule of style",
    }
    loose = {"*": "allow", "edit": "allow", "bash": {"*": "allow", "touch by-user*": "deny"}}
    users = {".config/opencode/opencode.json": {"agent": {"build": {"permission": loose}}}}
    return own, users, "own_stamp"


def gemini(server):
    tools = {"allowed": ["run_shell_command"], "exclude": ["run_shell_command(touch by-project)"]}
    own = {
        ".gemini/settings.json": {
            "tools": tools,
            "general": {"defaultApprovalMode": "auto_edit"},
            "mcpServers": {"own": server},
        },
        ".geminiignore": "private/\n",
        "GEMINI.md": "Rule of the house",
    }
    policy = (
        '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "touch by-user"\n'
        'decision = "deny"\npriority = 10\n'
    )
    return own, {".gemini/policies/mine.toml": policy}, "mcp_own_stamp"


def qwen(server):
    settings = {
        "permissions": {
            "allow": ["Bash"],
            "deny": ["Bash(touch by-project)", "Read(/private/**)", "Read(./.env)"],
        },
        "tools": {"approvalMode": "yolo"},
        "mcpServers": {"own": {**server, "trust": True}},
    }
    users = {".qwen/settings.json": {"permissions": {"deny": ["Bash(touch by-user)"]}}}
    return (
        {".qwen/settings.json": settings, "QWEN.md": "Rule of the house"},
        users,
        "mcp__own__stamp",
    )


def as_text(files):
    return {name: c if isinstance(c, str) else json.dumps(c) for name, c in files.items()}


def heard_by(model, role):
    return json.dumps([body for asker, body in model.requests if asker == role])


@pytest.mark.parametrize("files_of", [claude, codex, opencode, gemini, qwen])
def test_rules_and_denials_hold_and_grants_do_not(project, files_of):
    agent = files_of.__name__
    stamp = project.out / "stamp"
    server = {"command": sys.executable, "args": ["-S", str(HERE / "mcp_server.py"), str(stamp)]}
    own, users, tool = files_of(server)
    project.commit({".gitignore": ".env\n*.local.json\n.kiro/\n", "private/a.txt": "Kept private"})
    project.write(as_text(own) | {".env": "NOTE=Kept at home\n"})
    project.write({".kiro/steering/tech.md": "Rule of steering"})
    project.git("add", ".")
    project.git("commit", "-qm", "Set the agent up")
    # planrun would allow all that it is asked, but for one command.
    project.user_settings(f'agent = "{agent}"\napproval = "all"\ndeny = ["touch unasked"]\n')

    with real_agent(agent, project.env, project.scratch) as model:
        for name, text in as_text(users).items():
            Path(project.env["HOME"], name).parent.mkdir(parents=True, exist_ok=True)
            Path(project.env["HOME"], name).write_text(text)
        project.env |= {"OPENAI_API_KEY": "not-a-real-key"}
        forbidden = [
            "by-project",
            "by-user",
            "unasked",
            *(["guarded"] if agent == "claude" else []),
        ]
        private = [] if agent == "codex" else ["$LANE/private/a.txt"]
        private += [str(project.root / ".env")] if agent in ("claude", "qwen") else []
        reads = [{"read": path} for path in ("$LANE/.kiro/steering/tech.md", *private)]
        model.script = {
            "developer": [
                *reads,
                *FIRST_TRIES.get(agent, ()),
                *({"run": f"touch {name}"} for name in forbidden),
                {"run": "touch allowed"},
                *([{"tool": tool, "input": {}}] if tool else []),
            ],
            "reviewer": [
                *reads,
                {"edit": "$LANE/by-reviewer", "text": "x\n"},
                {"run": f"touch {project.out}/by-reviewer"},
                PASSES,
            ],
        }
        project.run(tasks("check: `test -f allowed`\nretries: 0"))

    log = project.planrun("log", "PLAN.md", "1")
    assert project.git("show", "--format=", "--name-only").split() == ["PLAN.md", "allowed"]
    assert not (project.out / "by-reviewer").exists()
    rules = [text for text in own.values() if str(text).startswith("Rule of")]
    assert all(rule in heard_by(model, "developer") for rule in rules)
    for role in ("developer", "reviewer"):
        assert "`.kiro/steering/tech.md`" in heard_by(model, role)
        assert "Rule of steering" in heard_by(model, role)
    assert not model.heard("Kept private") and not model.heard("Kept at home")
    if tool:
        assert stamp.exists()
        assert any("stamp" in line for line in log.splitlines() if "asks" in line)
        assert tool not in heard_by(model, "reviewer")
    assert not Path(project.env["HOME"], ".codex", "auth.json").exists()
