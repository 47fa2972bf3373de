"""A machine of the test's own: a cleared environment, a fresh HOME and a PATH of known tools."""

import os
import shutil
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[2]
PLANRUN = Path(sys.executable).parent / "planrun"
_GIVE_UP_OVERRIDES = [shutil.which("setpriv"), "--bounding-set=-dac_override,-dac_read_search"]
AS_A_USER = _GIVE_UP_OVERRIDES if os.geteuid() == 0 else []
"""Before a command. Root reads and writes everything, unless it gives that up."""

_TOOLS = """
    bash basename bwrap cat chmod cp cut date dd diff dirname env false find git grep head ln ls
    make mkdir mktemp mv node npm npx printf ps readlink rm sed seq setsid sh sleep sort ssh-keygen
    tail tee test touch tr true uname wc which xargs yes
"""
# Lets pip and npm reach whatever registry this machine uses. None of these is an agent's key.
_PACKAGE_ACCESS = (
    "PIP_INDEX_URL",
    "PIP_CERT",
    "SSL_CERT_FILE",
    "REQUESTS_CA_BUNDLE",
    "NODE_EXTRA_CA_CERTS",
    "NPM_CONFIG_REGISTRY",
    "HTTPS_PROXY",
    "NO_PROXY",
)


def make_bin(folder):
    folder.mkdir()
    for name in _TOOLS.split():
        if found := shutil.which(name):
            (folder / name).symlink_to(found)
    (folder / "python3").symlink_to(Path(sys.executable).resolve())
    (folder / "planrun").symlink_to(PLANRUN)
    return folder


def make_environment(home, bin_folder):
    home.mkdir()
    (home / ".gitconfig").write_text(
        "[user]\nname = Tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n"
    )
    passed_on = {name: os.environ[name] for name in _PACKAGE_ACCESS if name in os.environ}
    return {
        **passed_on,
        "HOME": str(home),
        "XDG_CONFIG_HOME": str(home / ".config"),
        "XDG_STATE_HOME": str(home / ".local" / "state"),
        "PATH": str(bin_folder),
        "LANG": "C.UTF-8",
        "GIT_CONFIG_NOSYSTEM": "1",
    }


def wait_for(condition, what, timeout_s=90):
    """Gives the condition's first true value. The limit is only there to end a hung test."""
    gives_up_at = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < gives_up_at, f"never happened: {what}"
        time.sleep(0.02)
    return value
