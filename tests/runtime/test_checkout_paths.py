import os
from unittest import mock

import pytest

from planrun.engine.messages.values import Origin
from planrun.repo.git import Git
from planrun.runtime.checkout_paths import point_at_lane


@pytest.fixture
def places(project):
    """The checkout is `~/my code/app`, and `~/link` leads to its parent."""
    home = project.scratch / "home"
    project.commit({".gitignore": ".venv\n.secrets\ndist\n.trees\n", "api/a.py": ""})
    (home / "my code").mkdir()
    project.root = project.root.rename(home / "my code" / "app")
    project.write(dict.fromkeys((".secrets/key", ".venv/bin/pytest", "dist/a.js", "draft.py"), ""))
    project.git("worktree", "add", "-q", ".trees/other")
    (home / "link").symlink_to("my code")
    for sibling in ("app-old", "app old", "app.bak"):
        (home / "my code" / sibling).mkdir()
    lane = project.scratch / "the lane"
    project.git("worktree", "add", "-q", "--detach", lane)
    origin = Origin("", str(project.root), str(project.root / ".trees/other"), "", "", "", "", "")
    with mock.patch.dict(os.environ, {**project.env, "CODE": str(home / "link")}, clear=True):
        yield home, origin, lane


def test_each_spelling_of_the_checkout_leads_the_shell_to_the_lane(project, places):
    home, origin, lane = places
    spellings = {
        f'"{home}/my code/app"': "",
        f"'{home}/my code/app/api'": "/api",
        rf"{home}/my\ code/app/": "/",
        f"{home}/'my code'/app/api": "/api",
        '~/"my code/app/new file"': "/new file",
        '"$HOME"/link/app': "",
        '"${HOME}/link/app/api"': "/api",
        "$CODE/app": "",
        '"$(echo ~/link/app)"': "",
        '"${UNSET:-$HOME/link/app}"': "",
        "~/link/app/../app/api": "/api",
        "~/link/app/.trees/other/api": "/api",
        "~/link/app/draft.py": "/draft.py",
        "~/link/app/dist/a.js": "/dist/a.js",
    }
    script = point_at_lane(rf"printf '%s\n' {' '.join(spellings)}", origin, lane)

    printed = project.sh("bash", "-c", script).stdout.splitlines()
    assert printed == [f"{lane}{rest}" for rest in spellings.values()]


def test_options_lists_and_prose_are_pointed_at_the_lane(places):
    home, origin, lane = places
    text = "--rootdir={0} -C{0} /bin:{0}/api:/x sqlite:///{0}/db. See `{0}/api`, in {0}."

    pointed = point_at_lane(text.format(home / "my code/app"), origin, lane, shell=False)

    assert pointed == text.format(lane)


def test_other_paths_stay_and_cost_no_git_process(places):
    home, origin, lane = places
    text = (
        f'~/link/app-old ~/link/app.bak ~/link/apple "{home}/link/app old" ~/link/app/../app-old '
        f'./{home}/link/app "$(pwd)"{home}/link/app http:/{home}/link/app "{lane}/api"; '
        "CODE=/elsewhere; cd $CODE/app"
    )
    with mock.patch.object(Git, "with_warnings", side_effect=AssertionError):
        assert point_at_lane(text, origin, lane) == text


def test_an_ignored_path_stays_unless_the_lane_has_its_own(places):
    _, origin, lane = places
    text = "~/link/app/.venv/bin/pytest --key ~/link/app/.secrets/key"
    assert point_at_lane(text, origin, lane) == text

    (lane / ".venv/bin").mkdir(parents=True)
    (lane / ".venv/bin/pytest").touch()

    assert point_at_lane(text, origin, lane) == text.replace("~/link/app", f"'{lane}'", 1)


def test_in_a_home_folder_that_is_the_checkout_only_what_the_lane_has_is_moved(project, places):
    _, origin, lane = places
    os.environ["HOME"] = str(project.root)

    assert point_at_lane("ls ~/api ~/.cache/x ~/draft.py", origin, lane) == (
        f"ls '{lane}'/api ~/.cache/x ~/draft.py"
    )
