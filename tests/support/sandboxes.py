"""Other machines and other users, for tests of the sandbox.

As a script, it runs a command on what seems to be a kernel without Landlock.
"""

import ctypes
import errno
import os
import shutil
import socket
import struct
import sys
import threading
from contextlib import suppress
from pathlib import Path

BACKENDS = ("bubblewrap", "landlock")
WITHOUT_LANDLOCK = (sys.executable, "-I", "-S", __file__)
_NOBODY = 65534


def become(project, user):
    """Has planrun run as `root` or as an `ordinary` user. Call it once the files are in place."""
    project.warm = False
    if (os.geteuid() == 0) == (user == "root"):
        return
    if user == "root":
        project.prefix = [shutil.which("unshare"), "--map-root-user", *project.prefix]
        return
    # Root's Python may lie in a folder that others cannot enter, so mount it in one that they can.
    needed = [
        Path(each).resolve() for each in (sys.base_prefix, sys.prefix, Path(__file__).parents[2])
    ]
    mounts = ["--dev-bind", "/", "/"]
    for closed in {up for path in needed for up in path.parents if not up.stat().st_mode & 1}:
        mounts += ["--tmpfs", closed]
        for path in (path for path in needed if path.is_relative_to(closed)):
            mounts += [word for up in path.parents[::-1] for word in ("--dir", up)]
            mounts += ["--ro-bind", path, path]
    ids = (f"--reuid={_NOBODY}", f"--regid={_NOBODY}", "--clear-groups")
    project.prefix = [
        shutil.which("bwrap"),
        *mounts,
        shutil.which("setpriv"),
        *ids,
        *project.prefix,
    ]
    project.sh(shutil.which("chown"), "-hR", f"{_NOBODY}:{_NOBODY}", project.scratch)


class MockSocket:
    """Stands for Docker's or ssh-agent's. It answers each caller with one line."""

    def __init__(self, path):
        self.path = path
        self._door = socket.create_server(str(path), family=socket.AF_UNIX)
        threading.Thread(target=self._serve, daemon=True).start()

    @property
    def call(self):
        code = f"import socket; s = socket.socket(1); s.connect('{self.path}'); s.recv(9)"
        return f'python3 -ISc "{code}"'

    def close(self):
        self._door.shutdown(socket.SHUT_RDWR)
        self._door.close()

    def _serve(self):
        with suppress(OSError):
            while True:
                with self._door.accept()[0] as caller:
                    caller.sendall(b"hello\n")


def _hide_landlock():
    """A seccomp filter that answers `landlock_create_ruleset` as an older kernel does."""
    load_number, jump_if_equal, give = 0x20, 0x15, 0x06
    steps = [
        (load_number, 0, 0, 0),
        (jump_if_equal, 0, 1, 444),
        (give, 0, 0, 0x50000 | errno.ENOSYS),
        (give, 0, 0, 0x7FFF0000),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program, libc = struct.pack("HP", len(steps), ctypes.addressof(code)), ctypes.CDLL(None)
    set_no_new_privs, set_seccomp, as_a_filter = 38, 22, 2
    assert libc.prctl(set_no_new_privs, 1, 0, 0, 0) == 0
    assert libc.prctl(set_seccomp, as_a_filter, program, 0, 0) == 0


if __name__ == "__main__":
    _hide_landlock()
    os.execvp(sys.argv[1], sys.argv[1:])
