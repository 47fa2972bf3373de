"""All that is stored asks for a full flush, which on macOS is not the default."""

import errno
import fcntl
import os
import sys
from contextlib import closing

import pytest

from planrun.repo.git import Git
from planrun.store.atomic_write import write_atomically
from planrun.store.chat.checklist.sql_table import SqlDatabase
from planrun.store.chat.sqlite import open_shared
from planrun.store.database import Database
from planrun.workers.process.supervisor import publish


def test_git_flushes_the_drive_whatever_its_default(project):
    project.git("config", "core.fsyncMethod", "writeout-only")
    trace = project.out / "trace"
    git = Git(project.root, project.env | {"GIT_TRACE2_EVENT": str(trace)})
    git("hash-object", "-w", "--stdin", stdin=b"new")

    assert "hardware-flush" in trace.read_text()


def test_every_sqlite_connection_flushes_the_drive(tmp_path):
    ask = "PRAGMA fullfsync"
    with closing(Database(tmp_path / "journal.db")) as journal:
        [(of_journal,)] = journal.query(ask)
    with open_shared(tmp_path / "board.db", (), 1, write=True) as connection:
        [(of_board,)] = connection.execute(ask)
    with SqlDatabase("sqlite:///a.db", tmp_path, users_own=True).transaction(write=True) as table:
        [(of_table,)] = table.exec_driver_sql(ask)

    assert (of_journal, of_board, of_table) == (1, 1, 1)


@pytest.mark.parametrize("offered", [True, False])
def test_on_macos_files_get_a_full_flush_or_failing_that_a_plain_one(
    tmp_path, monkeypatch, offered
):
    calls = []

    def control(_, command):
        calls.append(command)
        if not offered:
            raise OSError(errno.ENOTSUP, "Operation not supported")

    with monkeypatch.context() as macos:
        macos.setattr(sys, "platform", "darwin")
        macos.setattr(fcntl, "F_FULLFSYNC", "full", raising=False)
        macos.setattr(fcntl, "fcntl", control)
        macos.setattr(os, "fsync", lambda _: calls.append("plain"))
        write_atomically(tmp_path / "file", b"text")
        publish(str(tmp_path), "record", True)

    # The file, the record and the record's folder.
    assert calls == (["full"] if offered else ["full", "plain"]) * 3
