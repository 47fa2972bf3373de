"""A repository of several projects, with no settings."""

import json

import pytest

from tests.support.project import tasks


def part(name, needs=""):
    """A project whose tests pass while its `value` file, and any that it needs, says `good`."""
    test = f'echo {name} >> "$$OUT/ran"; ! grep -q bad value {needs}'
    return {f"{name}/Makefile": f"test:\n\t@{test}\n", f"{name}/value": "good\n"}


def step(command):
    return f"shell: `{command}`"


def passed(project):
    """The checks that the tasks' commits name, in order."""
    trailers = "--format=%(trailers:key=Planrun-Check,valueonly)"
    return list(filter(None, project.git("log", "--branches", "--reverse", trailers).split("\n")))


def ran_after_the_start(project, count):
    return sorted(project.lines_in("ran")[count:])


def test_a_task_and_the_finish_are_checked_by_the_projects_that_they_can_affect(project):
    project.commit({**part("api"), **part("web"), **part("cli")})

    project.run(tasks(step("echo 1 >> api/value"), step("echo 2 >> web/value")))

    assert ran_after_the_start(project, 3) == ["api", "api", "web"]
    assert passed(project) == ["cd api && make test", "cd web && make test"]
    assert project.states() == ["done", "done"]


@pytest.mark.parametrize(
    ("files", "changed"),
    [
        (part("web", "../api/value"), "api/value"),
        ({**part("web", "../mid/*/value"), **part("mid"), "mid/api": "->../api"}, "api/value"),
        ({**part("web", "$$(cat ../lib/at)"), "lib/at": "../api/value"}, "api/value"),
        ({**part("web", "$$(dirname $$PWD)/api/value")}, "api/value"),
        (
            {**part("web", "../$$(cut -d'\"' -f2 ../t*.json)"), "tsconfig.json": '"api/value"'},
            "api/value",
        ),
        ({**part("web", "../settings"), "settings": ""}, "settings"),
        ({**part("web", "../$$(cat ../bin/at)"), "bin/at": "api/value"}, "api/value"),
    ],
    ids=[
        "by a path",
        "through a link in another",
        "through shared code",
        "from the root",
        "by an alias",
        "by a shared file",
        "by a bare path from the root",
    ],
)
def test_a_change_that_breaks_a_project_from_outside_does_not_land(project, files, changed):
    for name in [name for name, text in files.items() if text.startswith("->")]:
        (project.root / name).parent.mkdir()
        (project.root / name).symlink_to(files.pop(name)[2:])
        project.git("add", name)
        project.git("commit", "-qm", "Link")
    project.commit({"api/Makefile": "test:\n\t@test -f value\n", "api/value": "", **files})

    said = project.run(tasks(step(f"echo bad > {changed}")), code=1)

    assert "`cd web && make test` failed" in said
    assert project.ticks() == " "


def test_work_in_a_project_without_tests_is_not_called_checked(project):
    project.commit({**part("api"), "site/Makefile": "lint:\n\t@test -f page\n", "site/page": ""})
    project.agent("echo new > site/page")

    project.run(tasks("", step("echo 1 >> api/value")), code=3)

    assert project.status()["tasks"][0]["detail"] == "only linters ran"


def test_another_projects_tests_do_not_vouch_for_one_of_an_unknown_kind(project):
    project.commit({**part("api"), "shop/Gemfile": ""})
    project.agent("echo new > shop/cart.rb")
    one_more = step("mkdir cli; printf 'test:\\n\\t@test -d .\\n' > cli/Makefile")

    project.run(tasks("", f"{one_more}\nfiles: `cli/Makefile`"), code=3)

    assert project.status()["tasks"][0]["detail"] == "no check ran"


def test_a_project_that_is_moved_is_checked_where_it_went(project):
    project.commit(part("api"))

    move = step("git mv api server") + "\nfiles: `api/**`, `server/**`"

    project.run(tasks(move, step("echo bad > server/value")), code=1)

    assert project.states() == ["done", "failed"]


LINTED = {
    "Makefile": "check: lint types test\ntest:\n\t@test -f value\n"
    "lint:\n\t@! grep -q ugly value\ntypes:\n\t@! grep -q untyped value\n"
}


def test_a_linter_that_is_red_at_the_start_is_left_out_and_a_green_one_counts(project):
    project.commit({**LINTED, "value": "ugly\n"})

    said = project.run(tasks(step("echo 1 >> value"), step("echo untyped >> value")), code=1)

    note = "The check `make lint` failed at the start, so this run leaves it out."
    assert note in said and note in project.status()["remarks"]
    assert project.states() == ["done", "failed"]
    assert "`make types` failed" in said


def test_a_formatter_that_objects_to_the_plan_says_so(project):
    project.commit({"Makefile": "lint:\n\t@! grep -l '^shell' *.md\n"})

    assert "It may object to the plan itself" in project.run(tasks(step("touch a")))


def test_a_linter_that_a_task_brings_counts_once_it_has_passed(project):
    project.commit({"Makefile": "test:\n\t@test -f value\n", "value": "ugly\n"})
    add = "printf 'lint:\\n\\t@! grep -q ugly value\\n' >> Makefile"

    project.run(tasks(*map(step, (add, "echo neat > value", "echo ugly > value"))), code=1)

    assert project.states() == ["done", "done", "failed"]


def test_a_setup_that_no_test_needs_stops_nothing_until_a_task_changes_it(project):
    site = json.dumps({"dependencies": {"x": "1"}, "packageManager": "pnpm@10.0.0"})
    project.commit(
        {"package.json": '{"scripts": {"test": "node -e 0"}}', "site/package.json": site}
    )

    said = project.run(tasks(step("touch a"), step("echo >> site/package.json")), code=1)

    assert "The setup `cd site && pnpm install --no-lockfile` failed at the start" in said
    assert project.states() == ["done", "failed"]


def test_tests_that_were_dropped_do_not_come_back_by_a_new_entry_point(project):
    project.commit({"package.json": '{"scripts": {"test": "node -e fails"}}'})
    add = step("printf 'test:\\n\\tnpm test\\n' > Makefile")

    project.run(tasks(add), "--drop-check", "npm test")

    assert project.ticks() == "x"


def test_a_check_to_drop_that_is_none_is_named(project):
    project.commit(part("api"))

    said = project.run(tasks(step("touch a")), "--drop-check", "make test")

    assert "`make test` is no check, so it was not dropped. The checks: `cd api" in said


def test_extra_checks_run_beside_the_detected_ones(project):
    project.commit({**part("api"), "planrun.toml": 'extra_checks = ["test ! -e api/b"]\n'})

    project.run(tasks(step("touch api/a"), step("touch api/b")), code=1)

    assert passed(project) == ["cd api && make test", "test ! -e api/b"]
    assert project.states() == ["done", "failed"]


@pytest.mark.parametrize(("given", "seen"), [({}, "true"), ({"CI": ""}, "")])
def test_checks_are_told_that_nobody_is_there(project, given, seen):
    project.env |= given

    project.run(
        tasks(step('echo "${CI-unset}" > "$OUT/step"') + '\ncheck: `echo "<$CI>" > "$OUT/ci"`')
    )

    assert project.lines_in("ci") == [f"<{seen}>"]
    assert project.read(project.out / "step").strip() == given.get("CI", "unset")


@pytest.mark.parametrize(
    ("check", "why"),
    [
        ("sh t.sh", "`node --test --watch` watches for changes"),
        ("echo Watching for file changes.; sleep 600", "It was waiting for changes to files."),
    ],
)
def test_a_watch_mode_does_not_hang_a_check(project, check, why):
    project.commit({"planrun.toml": 'idle_timeout = "1s"\n', "t.sh": "node --test --watch"})

    assert why in project.run(tasks(step("true")), "--check", check, code=3)
