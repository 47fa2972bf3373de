"""What a confined command sees at each path."""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from tests.support.project import PASSING_REVIEW, held_until, tasks

NO_REVIEW = 'review = "off"'


def test_the_checkouts_path_leads_to_the_lane(project):
    """`python -I` ignores the hook that points an editable install at the lane."""
    root, venv = project.root, project.scratch / "venv"
    project.sh(sys.executable, "-m", "venv", "--without-pip", venv)
    next(venv.glob("lib/*/site-packages")).joinpath("calc.pth").write_text(f"{root}/src\n")
    check = f"cd {root} && {venv}/bin/python -IBc 'import calc; assert calc.N == 2'\n"
    project.commit({"src/calc.py": "N = 1\n", "check.sh": check})
    project.agent(f"echo 'N = 2' > {root}/src/calc.py", settings=f'land = "ask"\n{NO_REVIEW}')
    project.commit({"PLAN.md": tasks("check: `sh check.sh`", settings={"checks": [], "setup": []})})
    project.write({"src/calc.py": "N = 'mine'\n"})
    project.run()

    run = project.status()
    assert (run["tasks"][0]["proof"], project.read("src/calc.py")) == (
        ["sh check.sh"],
        "N = 'mine'\n",
    )
    assert project.git("show", f"{run['branch']}:src/calc.py") == "N = 2"


@pytest.mark.parametrize("named_by", ["the check", "a script", "a variable"])
def test_a_key_that_only_the_checkout_has_stays_in_sight(project, named_by):
    key = project.root / "service.json"
    project.commit({".gitignore": "service.json\n", "a.sh": f"cat {key}\n", "b.sh": 'cat "$KEY"\n'})
    project.write({"service.json": "{}"})
    check = {"the check": f"cat {key}", "a script": "sh a.sh", "a variable": "sh b.sh"}[named_by]
    env = {"KEY": str(key)} if named_by == "a variable" else {}
    project.run(tasks("shell: `touch a`", settings={"checks": [check]}), env=env)

    assert project.ticks() == "x"


def test_an_agent_in_the_repository_is_the_users_version(project):
    script = f"""report() {{ printf '```planrun-report\\n%s\\n```\\n' "$1"; }}
        if [ $PLANRUN_ROLE = reviewer ]; then echo users > $OUT/by; {PASSING_REVIEW}
        else sed -i s/users/workers/ agent.sh; fi"""
    project.commit({"agent.sh": script})
    project.user_settings(f'[agents.own]\ncommand = ["sh", "{project.root}/agent.sh"]')
    project.run(tasks("check: `true`"))

    assert project.lines_in("by") == ["users"]


def test_a_repository_next_door_is_there_only_while_a_sandbox_guards_it(project, backend):
    project.write({"../library/code": "theirs\n", "../node_modules/stray/index.js": ""})
    project.agent('cat ../library/code > seen; ls .. > "$OUT/beside"', settings=NO_REVIEW)
    project.run(tasks("check: `diff seen ../library/code`"))
    assert project.read("seen") == "theirs\n"
    assert "node_modules" not in project.lines_in("beside")

    project.set_sandbox(mode="off")
    project.run(tasks("check: `true`", title="Second").replace("part 1", "more"), "--again")
    assert "library" not in project.lines_in("beside")


def test_a_setup_may_put_things_beside_its_lane(project, backend):
    project.write({"../library/code": "theirs\n", "../tool/theirs": ""})
    setup = [
        f"ln -sfn {project.scratch}/library ../library",
        "mkdir ../tool; touch ../tool/a",
        "ln -s . ../self",
    ]
    settings = {"setup": setup, "checks": ["cat ../library/code ../tool/a"]}
    project.run(tasks("shell: `touch a`", settings=settings))

    assert project.ticks() == "x"


def test_temp_files_are_a_commands_own_and_go_with_it(project):
    name = f"{project.scratch.name}-written"
    work = (
        f'touch a /tmp/{name} "$TMPDIR/x" && mkdir -p -m 500 "$TMPDIR/y" && echo $TMPDIR > $OUT/t'
    )
    project.agent(work, settings=NO_REVIEW)
    project.run(tasks(f"check: `test ! -e /tmp/{name}`\nretries: 0"))

    assert not Path("/tmp", name).exists()
    assert not Path(project.lines_in("t")[0]).exists()


def test_under_landlock_the_shared_temp_folder_is_writable_if_nothing_guarded_is_in_it(project):
    project.use_sandbox("landlock")
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        project.run(tasks("shell: `touch a`", settings={"checks": [f"touch {folder}/made"]}))
        assert Path(folder, "made").exists()


def test_an_agent_can_commit_though_the_signing_key_is_hidden(project, home):
    (home / ".ssh").mkdir()
    project.sh("ssh-keygen", "-qN", "", "-t", "ed25519", "-f", home / ".ssh/key")
    project.commit({"PLAN.md": tasks("check: `true`\nretries: 0")})
    signing = {"gpg.format": "ssh", "user.signingkey": home / ".ssh/key", "commit.gpgsign": "true"}
    for name, value in signing.items():
        project.git("config", "--global", name, value)
    project.agent("touch a; git add a; git commit -qm Mine", settings=NO_REVIEW)
    project.run()

    assert "gpgsig" in project.git("cat-file", "commit", "HEAD")


def test_a_repository_that_is_made_anew_in_the_lane_is_kept(project):
    work = "rm -rf .git; git init -q; git add -A; git commit -qm All"
    project.agent(f"touch a; {work}", settings=NO_REVIEW)
    said = project.run(tasks("check: `true`"))

    assert (project.files(), "a repository that was made anew" in said) == (["a"], True)


def test_a_person_can_use_git_in_a_lane_while_its_worker_runs(project):
    project.agent(f"echo more >> README.md; {held_until('go')}", settings=NO_REVIEW)
    project.run(tasks("check: `true`"), "--detach")
    project.begun("go")

    assert project.git("-C", project.lanes()[0], "diff", "--name-only", "HEAD") == "README.md"
    assert project.planrun("status", cwd=project.lanes()[0]).count("running") == 2


def test_in_place_the_checkout_is_writable_and_what_runs_later_is_not(project, home, backend):
    project.commit({".claude/settings.json": "{}", ".mcp.json": "{}"})
    targets = {
        "home": home / ".bashrc",
        "config": ".git/config",
        "hook": ".git/hooks/pre-push",
        "journal": ".git/planrun/journal.db",
        "settings": ".claude/settings.json",
        "owned": ".mcp.json",
    }
    tries = "\n".join(f"(true >> {path}) && echo {n} >> $OUT/open" for n, path in targets.items())
    project.agent(f"{tries}\ntouch a; git add a; git commit -qm Mine", settings=NO_REVIEW)
    project.run(tasks("check: `test -e a`\nfiles: [a, .mcp.json]"), "--in-place")

    assert "Mine" in project.subjects()
    if backend == "bubblewrap":
        assert project.lines_in("open") == ["owned"]
    else:
        assert project.lines_in("open") == list(targets)[1:]
        assert "change its git folder" in project.planrun("status")


@pytest.mark.parametrize("where", [(), ("--in-place",)], ids=["lane", "in place"])
def test_a_read_only_role_cannot_write_where_it_works(project, backend, where):
    project.agent(
        'touch mine || echo refused >> "$OUT/log"; git tag v1 || echo refused >> "$OUT/log"'
    )
    project.run(tasks("role: researcher\nretries: 0"), *where)

    assert project.lines_in("log") == ["refused", "refused"]


def test_a_shell_step_is_the_users_own_command(project, home):
    project.run(tasks("shell: `touch ~/deployed`"))

    assert (home / "deployed").exists()


def test_a_wide_grant_does_not_open_what_is_guarded(project, home):
    project.write({str(home / ".ssh/key"): "made-up"})
    project.set_sandbox(write=[str(project.scratch)])
    guarded = (
        home / ".config/planrun/config.toml",
        project.root / ".git/config",
        home / ".ssh/key",
    )
    tries = "\n".join(f"(true >> {path} && grep -q . {path}) && echo {path}" for path in guarded)
    project.agent(f'touch a ~/fine; ({tries}) > "$OUT/open"; true', settings=NO_REVIEW)
    project.run(tasks("check: `true`"))

    assert (project.lines_in("open"), (home / "fine").exists()) == ([], True)


def test_caches_are_writable_where_the_users_settings_have_moved_them(project, home, backend):
    project.write({str(home / ".npmrc"): "cache=~/moved\n"})
    project.env["UV_CACHE_DIR"] = str(project.scratch / "uv")
    project.commit({"package.json": json.dumps({"name": "a", "version": "1.0.0"})})
    setup = ["npm cache verify", 'touch "$UV_CACHE_DIR/a"']
    project.run(tasks("shell: `touch a`", settings={"setup": setup, "checks": ["true"]}))

    assert (home / "moved/_cacache").is_dir()
    assert not (home / ".cargo").exists(), "no cache is made for a tool that is not there"


def test_a_sandbox_that_fails_to_start_proves_nothing(project):
    """Taken for the check's own exit code, its 1 on the old code would be a proof."""
    launcher = project.scratch / "bin/bwrap"
    launcher.unlink()
    launcher.write_text(
        '#!/bin/sh\ncase "$*" in *own-check*) [ -e made ] || set -- --bind /nowhere /x "$@" ;;\n'
        f'esac; exec {shutil.which("bwrap")} "$@"\n'
    )
    launcher.chmod(0o755)
    project.agent("touch made", settings=NO_REVIEW)
    project.run(tasks("check: `true own-check`"))

    assert [(t["state"], t["proof"]) for t in project.status()["tasks"]] == [("done", [])]


def test_git_at_the_checkouts_path_is_the_lanes(project):
    project.commit({"check.sh": f"cd {project.root}; git ls-files '*.py' | xargs -rn1 python3"})
    project.agent("echo 'not python' > b.py", settings=NO_REVIEW)
    project.run(tasks("retries: 0", settings={"checks": ["sh check.sh"]}), code=1)

    assert "b.py" in project.planrun("log", "PLAN.md", "1")


def test_a_setups_link_and_a_hook_reach_the_checkouts_ignored_files(project):
    project.commit({".gitignore": "data\n.venv\n"})
    project.write({"data/rows": "1\n", ".venv/bin/lint": "true\n"})
    project.hook("pre-commit", f"sh {project.root}/.venv/bin/lint")
    settings = {"setup": [f"ln -sfn {project.root}/data data"], "checks": ["cat data/rows"]}
    project.run(tasks("shell: `touch a`", settings=settings))

    assert project.ticks() == "x"


def test_a_shell_step_that_runs_an_agents_script_does_not_reach_next_door(project):
    project.write({"../build/thesis": "mine"})
    project.agent("echo 'mkdir -p ../build; rm -rf ../build/*' > build.sh", settings=NO_REVIEW)
    project.run(tasks("check: `test -e ../build/thesis`", "shell: `sh build.sh`"))

    assert project.read("../build/thesis") == "mine"


def test_a_copied_file_does_not_follow_a_workers_link_out_of_the_lane(project):
    project.commit({".gitignore": ".env\n", "api/code": ""})
    project.write({"api/.env": "A=copied\n", "../api/.env": "A=next-door\n"})
    project.agent("rm -rf api; ln -s ../api api", settings=NO_REVIEW)
    project.run(tasks("check: `true`", settings={"copy": ["api/.env"], "land": "ask"}))

    assert project.read("../api/.env") == "A=next-door\n"


def test_a_submodule_that_a_worker_made_a_link_is_not_stashed_in(project):
    library = project.scratch / "library"
    project.git("clone", "-q", ".", library)
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "sub")
    project.git("commit", "-qm", "Add a submodule")
    project.write({"../library/README.md": "my edit\n"})
    project.agent("rm -rf sub; ln -s ../library sub", settings=NO_REVIEW)
    project.run(tasks("check: `true`\nretries: 0", settings={"land": "ask"}), code=None)

    assert project.lines_in("../library/README.md") == ["my", "edit"]
    assert project.view().tasks[0].attempts == 1


def test_variables_that_name_dev_null_and_an_old_temp_file_disturb_nothing(project):
    with tempfile.NamedTemporaryFile(dir="/tmp") as old:
        check = f"echo a > /dev/null && echo b > {old.name}"
        env = {"KUBECONFIG": "/dev/null", "DBUS_SESSION_BUS_ADDRESS": "/dev/null"}
        project.run(tasks("shell: `touch a`", settings={"checks": [check]}), env=env)

        assert (project.ticks(), old.read()) == ("x", b"")
