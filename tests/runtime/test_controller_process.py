import subprocess
import sys

from planrun.runtime import controller_process
from planrun.store.paths import Paths


def test_an_outdated_front_end_that_holds_the_lock_is_not_killed(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setitem(controller_process._LOADED_CODE, "written_at", 0)
    monkeypatch.setattr(controller_process, "hand_over", lambda *_: None)
    paths, waits = Paths(tmp_path / ".git"), [sys.executable, "-c", "import sys; sys.stdin.read()"]
    paths.run("run").mkdir(parents=True)
    with subprocess.Popen(waits, stdin=subprocess.PIPE, env={}) as front_end:
        controller_process.announce(paths, "run", front_end.pid)
        controller_process.replace_if_outdated(paths, "run")

    assert front_end.returncode == 0
