"""`doctor` claims only what it has tried, and `init` only offers."""

import re
import tomllib

from tests.support.project import tasks

TOKEN = "made-up-T0ken-83hd72"


def about_commands(said):
    lines = (line for line in said.splitlines() if re.match(r"\w+ +(Setup|Check) `", line))
    return [re.sub(r"in \d+s", "in 0s", line) for line in lines]


def test_doctor_says_ok_only_of_what_it_has_tried(project):
    project.user_settings("setup = ['echo 1 >> $OUT/setups']")
    checks = "checks = ['touch litter', 'cat $OUT/said; exit 1']"
    project.commit({".gitignore": ".env\n", "planrun.toml": checks})
    project.write({".env": f"API_TOKEN={TOKEN}\n", "../out/said": f"Got {TOKEN}\n"})

    assert about_commands(project.planrun("doctor")) == [
        "note    Setup `echo 1 >> $OUT/setups` (your own settings): not tried.",
        "note    Check `touch litter` (planrun.toml): not tried.",
        "note    Check `cat $OUT/said; exit 1` (planrun.toml): not tried.",
    ]
    assert project.lanes() == []

    said = project.planrun("doctor", "--run", code=1)
    assert about_commands(said) == [
        "ok      Setup `echo 1 >> $OUT/setups` (your own settings): passed in 0s.",
        "ok      Check `touch litter` (planrun.toml): passed in 0s.",
        "problem Check `cat $OUT/said; exit 1` (planrun.toml): failed in 0s.",
    ]
    assert "Got [masked]" in said
    assert project.is_clean()

    project.commit({"planrun.toml": "checks = ['true']"})
    project.planrun("doctor", "--run")
    assert project.lines_in("setups") == ["1", "1"]


def test_doctor_lists_what_a_failed_setup_kept_it_from_trying(project):
    project.commit({"planrun.toml": "setup = ['false']\nchecks = ['true']"})
    assert about_commands(project.planrun("doctor", "--run", code=1)) == [
        "problem Setup `false` (planrun.toml): failed in 0s.",
        "note    Check `true` (planrun.toml): not tried.",
    ]


def test_doctor_finds_a_missing_program_unless_the_setup_may_bring_it(project):
    checks = ["cd web && CI=1 bun test", "jest", "nonesuch -q", "nonesuch || true"]
    settings = f"setup = ['npm ci']\nchecks = {checks}"
    project.commit({"planrun.toml": settings, "package.json": '{"dependencies": {"jest": "1"}}'})

    lines = about_commands(project.planrun("doctor", code=1))
    assert [line.split()[0] for line in lines] == ["note", "problem", "note", "problem", "note"]
    assert "`bun` is not on PATH. Install it, as with" in lines[1]


def test_a_dry_run_says_where_each_command_came_from(project):
    def commands(plan, *flags):
        project.write({"PLAN.md": plan})
        return re.findall(r"(?m)^(?:Setup|Check) .*", project.run(None, "--dry-run", *flags))

    plain = tasks("shell: `true`")
    project.commit({"planrun.toml": "setup = ['a']", "PLAN.md": plain})
    assert commands(f"{plain}\n## Validation Commands\n\n- `b`\n") == [
        "Setup `a` (planrun.toml)",
        "Check `b` (the plan's Validation Commands)",
    ]
    own = tasks("shell: `true`", settings={"setup": ["c"], "checks": ["d", "e"]})
    assert commands(own, "--drop-check", "e") == [
        "Setup `c` (the plan's front matter)",
        "Check `d` (the plan's front matter)",
    ]
    assert commands(plain, "--in-place") == []


def test_doctor_shows_no_commands_of_settings_that_it_cannot_read(project):
    project.commit({"planrun.toml": "checks = [", "Makefile": "test:\n\ttrue\n"})
    assert about_commands(project.planrun("doctor", "--run", code=1)) == []


def test_init_offers_the_checks_of_the_ci_and_runs_none(project):
    odd = r"""pytest -k "a\b" -m 'not é'"""
    steps = f"jobs:\n  a:\n    steps:\n    - run: {odd}\n    - run: make test\n"
    makefile = "test:\n\ttouch $$OUT/ran\nlint:\n\ttouch $$OUT/ran\n"
    workflow = '.github/workflows/c"i\nagent = 1.yml'
    project.write({workflow: steps, "Makefile": makefile, "AGENTS.md": "Run `just check`."})
    project.write({"CLAUDE.md": f"Run `GITHUB_TOKEN=ghp_{'x7Kq2mZp9' * 4} pytest tests/live`."})

    project.planrun("init")
    written = project.read("planrun.toml")
    assert tomllib.loads(written) == {"extra_checks": []}
    assert '  # "just check",  # AGENTS.md\n' in written
    assert tomllib.loads(written.replace('  # "', '  "')) == {"extra_checks": ["just check", odd]}
    assert not (project.out / "ran").exists()


def test_run_shows_the_plans_warnings_before_it_starts(project):
    project.commit({"PLAN.md": tasks("shell: `true`\nretrys: 2")})
    warning = project.planrun("lint", "PLAN.md")
    assert ": warning: " in warning

    assert warning in project.run(None, "--dry-run")
    done = project.sh("planrun", "run", "PLAN.md")
    assert (done.stderr, project.ticks()) == (warning, "x")
