"""The host name really changes under a run, in a namespace of the test's own."""

import shutil
import socket

import psutil

from tests.support.project import held_until, tasks


def as_host(project, name, *arguments):
    rename = f"import socket; socket.sethostname('{name}')"
    script = f'python3 -c "{rename}" && exec planrun "$@"'
    return project.sh(shutil.which("unshare"), "-ru", "sh", "-c", script, "sh", *arguments)


def test_a_run_is_paused_and_cancelled_under_a_new_host_name(project):
    own_name = socket.gethostname()
    project.commit({"PLAN.md": tasks(f"shell: `{held_until('step')}`")})
    as_host(project, "at-home", "run", "PLAN.md", "--detach")
    worker = project.begun("step")

    as_host(project, "at-work", "pause")
    project.until("paused")
    as_host(project, "on-a-train", "cancel")

    assert (project.view().state, psutil.pid_exists(worker)) == ("cancelled", False)
    assert socket.gethostname() == own_name
