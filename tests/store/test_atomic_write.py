import fcntl
import os
import tempfile
from pathlib import Path

import pytest

from planrun.runtime.settings_files import keep_agent
from planrun.store.atomic_write import write_atomically


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_a_write_removes_dead_scratch_files_but_no_live_one_and_nothing_else(tmp_path):
    def write_meanwhile():
        (tmp_path / ".planrun-0123456789ab.tmp").write_text("dead")
        (tmp_path / ".planrun-notes.tmp").write_text("the user's")
        write_atomically(tmp_path / "second", b"2")
        return False

    write_atomically(tmp_path / "first", b"1", unless=write_meanwhile)
    assert contents(tmp_path) == {"first": "1", "second": "2", ".planrun-notes.tmp": "the user's"}


def test_a_scratch_file_that_is_removed_before_it_is_locked_is_made_again(tmp_path, monkeypatch):
    def lock_late(*arguments):
        monkeypatch.undo()
        write_atomically(tmp_path / "second", b"2")
        fcntl.flock(*arguments)

    monkeypatch.setattr(fcntl, "flock", lock_late)
    write_atomically(tmp_path / "first", b"1")
    assert contents(tmp_path) == {"first": "1", "second": "2"}


def test_a_scratch_folder_on_another_file_system_is_passed_over(tmp_path):
    if not os.path.isdir("/dev/shm") or os.stat("/dev/shm").st_dev == tmp_path.stat().st_dev:
        pytest.skip("there is no second file system")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as elsewhere:
        assert write_atomically(tmp_path / "file", b"text", scratch_folder=Path(elsewhere))
        assert (contents(tmp_path), os.listdir(elsewhere)) == ({"file": "text"}, [])


def test_a_projects_settings_are_not_staged_in_its_checkout(project, monkeypatch):
    project.commit({"planrun.toml": 'agent = "old"\n'})
    monkeypatch.setenv("XDG_CONFIG_HOME", project.env["XDG_CONFIG_HOME"])
    was_clean = []

    def look_then_replace(*paths, replace=os.replace):
        was_clean.append(project.is_clean())
        replace(*paths)

    monkeypatch.setattr(os, "replace", look_then_replace)
    keep_agent(project.root / "planrun.toml", "new")
    assert (was_clean, project.read("planrun.toml")) == ([True], 'agent = "new"\n')


def test_a_file_that_another_process_removes_meanwhile_is_still_written(tmp_path):
    class GoneOnceSeen(type(tmp_path)):
        def stat(self, **options):
            found = super().stat(**options)
            if self.name == "record":
                self.unlink()
            return found

    (tmp_path / "record").write_bytes(b"old")
    assert write_atomically(GoneOnceSeen(tmp_path / "record"), b"new")
    assert (tmp_path / "record").read_bytes() == b"new"
