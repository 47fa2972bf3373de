"""Each lane gets whole packages of its own, also when several are set up at once."""

import base64
import hashlib
import json
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from shutil import make_archive

import pytest

from planrun.runtime.effect_context import Interrupted
from planrun.runtime.packages.npm_copies import copy_from_a_lane
from planrun.runtime.packages.yarn_turns import turn_for
from planrun.workers.process.handle import processes_in
from tests.support.lanes import lanes_of_a_run, made_ready
from tests.support.project import held_until


def set_up_with(project, command):
    project.sandbox["mode"] = "off"
    project.user_settings(f"setup = [{json.dumps(command)}]")


def can_copy(lane):
    lane.files.show(lane.ctx.effect.commit)
    return copy_from_a_lane(lane.ctx, lane.path, "npm ci")


def files_in(folder):
    return {
        path.relative_to(folder): (path.lstat().st_mode, path.is_file() and path.read_bytes())
        for path in folder.rglob("*")
    }


@pytest.fixture
def npm_project(project):
    """Commits a project that needs one package, which is served on loopback."""
    handler = partial(SimpleHTTPRequestHandler, directory=project.out)
    server = HTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()

    def commit(own_scripts=None, its_scripts=None):
        tool = {"name": "tool", "version": "1.0.0", "bin": {"tool": "index.js"}}
        manifest = json.dumps(tool | {"scripts": its_scripts or {}})
        project.write({"../package/package.json": manifest, "../package/index.js": "// 1"})
        make_archive(project.out / "tool", "gztar", project.scratch, "package")
        digest = hashlib.sha512((project.out / "tool.tar.gz").read_bytes()).digest()
        url = f"http://127.0.0.1:{server.server_port}/tool.tar.gz"
        tool |= {"resolved": url, "integrity": f"sha512-{base64.b64encode(digest).decode()}"}
        own = {"dependencies": {"tool": url}, "scripts": own_scripts or {}}
        lock = {"lockfileVersion": 3, "packages": {"": own, "node_modules/tool": tool}}
        project.commit({"package.json": json.dumps(own), "package-lock.json": json.dumps(lock)})
        set_up_with(project, "npm ci")

    yield commit
    server.shutdown()
    server.server_close()


def test_a_further_lane_copies_what_npm_unpacked_unless_that_was_touched(project, npm_project):
    npm_project()
    with lanes_of_a_run(project) as take:
        first = made_ready(take())
        installed = files_in(first.path / "node_modules")
        (first.path / "node_modules/.cache").mkdir()
        second = made_ready(take())
        assert not processes_in(second.ctx.folder)
        assert files_in(second.path / "node_modules") == installed

        for lane in (first, second):
            before = (file := lane.path / "node_modules/.bin/tool").stat()
            assert file.is_symlink()
            assert file.read_text() == "// 1"
            file.write_text("// 2")
            os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert not can_copy(take())


@pytest.mark.parametrize("whose", ["own_scripts", "its_scripts"])
def test_an_install_with_a_script_is_never_copied(project, npm_project, whose):
    npm_project(**{whose: {"postinstall": "true"}})
    with lanes_of_a_run(project) as take:
        made_ready(take())
        assert not can_copy(take())


def test_an_edit_of_a_package_that_setup_linked_stays_in_the_lane(project):
    project.write({"../out/cached": "as published"})
    set_up_with(project, 'mkdir node_modules; ln "$OUT/cached" node_modules/file')
    with (
        lanes_of_a_run(project) as take,
        (made_ready(take()).path / "node_modules/file").open("r+") as file,
    ):
        assert file.read() == "as published"
        file.write(", and edited")

    assert project.read("../out/cached") == "as published"


def test_what_a_stopped_setup_installed_is_not_built_on(project):
    set_up_with(project, f"mkdir .venv; touch .venv/half; {held_until('setup')}")
    with lanes_of_a_run(project) as take, ThreadPoolExecutor() as threads:
        stopped = threads.submit(made_ready, lane := take())
        project.begun("setup")
        lane.ctx.wish = "stop"
        assert isinstance(stopped.exception(), Interrupted)
        lane.ctx.wish = "go"
        project.release("setup")
        made_ready(lane)


def test_a_lane_waits_for_anothers_yarn_and_can_be_stopped_meanwhile(project):
    set_up_with(project, f": yarn; {held_until('yarn')}")
    with lanes_of_a_run(project) as take, ThreadPoolExecutor() as threads:
        installing, stopped = threads.submit(made_ready, take()), take().ctx
        project.begun("yarn")
        stopped.wish = "stop"
        refusal = threads.submit(turn_for, stopped, "yarn install").exception()
        project.release("yarn")
        installing.result()
        with turn_for(stopped, "yarn install"):
            assert isinstance(refusal, Interrupted)


@pytest.mark.parametrize("checked_out", [False, True])
def test_a_lane_that_a_kill_left_half_made_holds_nobodys_work(project, checked_out):
    with lanes_of_a_run(project) as take:
        lane, head = take(), project.git("rev-parse", "HEAD")
        lane.lane.create(head)
        if checked_out:
            lane.git("checkout", "--quiet", "--force", "--detach", head)
        lane.files.show(head)

        assert (lane.ctx.all_kept(), (lane.path / "README.md").exists()) == ((), True)


@pytest.mark.parametrize("edited", [False, True])
def test_a_merge_that_a_kill_left_in_a_lane_is_nobodys_work_until_it_is_edited(project, edited):
    head = project.git("rev-parse", "HEAD")
    project.commit({"theirs": "1"})
    with lanes_of_a_run(project) as take:
        lane = take()
        lane.files.show(head)
        lane.lane.combine("cherry-pick", "--no-commit", "main", plan="")
        if edited:
            (lane.path / "theirs").write_text("2")
        lane.files.lane.may_hold_work = True
        lane.files.show(head)

        assert [file.path for kept in lane.ctx.all_kept() for file in kept.files] == (
            ["theirs"] if edited else []
        )
        assert not (lane.path / "theirs").exists()
