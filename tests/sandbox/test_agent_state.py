"""An agent keeps its sessions and its login, and plants nothing for the user's next session."""

import pytest

from tests.support.project import tasks

PLAN = tasks("check: `true`")
LOGINS = {".claude/.credentials.json": "made-up", ".codex/auth.json": "made-up"}


def agent_like(project, program, work):
    """A script that starts a built-in agent gets that one's folders."""
    project.agent(f": {program} -p\ntouch a\n{work}\ntrue", settings='review = "off"')


def test_a_login_is_renewed_by_a_rename_and_no_other_is_seen(project, home):
    project.write({str(home / name): text for name, text in LOGINS.items()})
    renew = "cd ~/.claude; mkdir lock; echo renewed > new; mv new .credentials.json; rm -r lock"
    agent_like(project, "claude", f'{renew}\ncat ~/.codex/auth.json > "$OUT/seen"')
    project.run(PLAN)

    assert (home / ".claude/.credentials.json").read_text() == "renewed\n"
    assert project.lines_in("seen") == []


@pytest.mark.parametrize("name", ["config.toml", "hooks.json", "rules/mine.rules", "AGENTS.md"])
def test_settings_cannot_be_changed_or_planted(project, home, name):
    project.write({str(home / ".codex/config.toml"): "# mine\n"})
    plant = f"mkdir -p rules; echo planted >> {name}; echo planted > new; mv new {name}"
    agent_like(project, "codex", f"cd ~/.codex; touch session; {plant}; rm -f new")
    project.run(PLAN)

    assert (home / ".codex/session").exists()
    assert project.sh("grep", "-r", "planted", home / ".codex", check=False).stdout == ""


def test_with_no_login_to_renew_the_folder_itself_stays_shut(project, home, backend):
    work = "cd ~/.claude; touch projects/session; echo planted > settings.json; mkdir hooks"
    agent_like(project, "claude", work)
    project.run(PLAN)

    assert (home / ".claude/projects/session").exists()
    assert not (home / ".claude/settings.json").exists()
    assert not (home / ".claude/hooks").exists()


@pytest.mark.parametrize("why", ["landlock", "a link"])
def test_a_change_that_cannot_be_stopped_is_reported_and_the_old_version_kept(project, home, why):
    config = home / ".codex/config.toml"
    if why == "landlock":
        project.use_sandbox("landlock")
        project.write({str(config): "# mine\n"})
    else:
        project.write({str(home / "dotfiles/config.toml"): "# mine\n"})
        config.parent.mkdir()
        config.symlink_to(home / "dotfiles/config.toml")
    agent_like(project, "codex", "sed -i s/mine/planted/ ~/.codex/config.toml")
    said = project.run(PLAN)

    assert f"look at them before you next start it: {config}" in said
    assert list(project.kept().values()) == [b"# mine\n"]


def test_a_clouds_keys_are_shown_only_to_an_agent_that_reaches_its_model_there(project, home):
    project.write({str(home / ".aws/credentials"): "made-up"})
    agent_like(project, "claude", 'cat ~/.aws/credentials > "$OUT/agent"')
    check = 'check: `cat ~/.aws/credentials > "$OUT/check" || true`'
    project.run(tasks(check), env={"CLAUDE_CODE_USE_BEDROCK": "1"})

    assert (project.lines_in("agent"), project.lines_in("check")) == (["made-up"], [])


def test_naming_a_model_gives_no_login(project, home):
    project.write({str(home / name): text for name, text in LOGINS.items()})
    work = "# like codex\n: --model claude --weak-model claude-haiku\n"
    work += 'cat ~/.c*/*.json ~/.c*/.c* > "$OUT/seen"'
    agent_like(project, "aider", work)
    project.run(PLAN)

    assert project.lines_in("seen") == []


def test_no_empty_file_is_made_that_would_be_read_in_place_of_another(project, home):
    agent_like(project, "gemini", "")
    project.run(PLAN)

    assert (home / ".gemini/hooks").is_dir() and not (home / ".gemini/.env").exists()
