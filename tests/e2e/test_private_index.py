"""Installs in the sandbox use the user's own index, and their login for it."""

import base64
import json
import sys
import tarfile
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.support.calc import give_tools
from tests.support.project import tasks

LOGIN = base64.b64encode(b"tester:made-up").decode()


class WithALogin(SimpleHTTPRequestHandler):
    def send_head(self):
        if self.headers["Authorization"] == f"Basic {LOGIN}":
            return super().send_head()
        return self.send_error(401)


@pytest.fixture
def index(project):
    """Its address. It has the package `ours`, for Python and for Node."""
    folder = project.scratch / "index"
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(WithALogin, directory=folder)) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        release = {"name": "ours", "version": "1.0.0", "dist": {"tarball": f"{address}/ours.tgz"}}
        listing = {"dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": release}}
        project.write(
            {"../index/ours": json.dumps(listing), "../index/p.json": json.dumps(release)}
        )
        with tarfile.open(folder / "ours.tgz", "w:gz") as package:
            package.add(folder / "p.json", "package/package.json")
        (folder / "simple/ours").mkdir(parents=True)
        with zipfile.ZipFile(folder / "simple/ours/ours-1-py3-none-any.whl", "w") as wheel:
            wheel.writestr("ours.py", "")
            wheel.writestr(
                "ours-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: ours\nVersion: 1"
            )
            wheel.writestr("ours-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
            wheel.writestr("ours-1.dist-info/RECORD", "")
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield address
        server.shutdown()


def test_pip_uv_and_npm_log_in_from_the_sandbox(project, index):
    give_tools(project, "uv", Path(sys.executable).parent / "pip")
    for name in ("PIP_INDEX_URL", "NPM_CONFIG_REGISTRY", "HTTPS_PROXY"):
        project.env.pop(name, None)
    settings = {
        ".netrc": "machine 127.0.0.1 login tester password made-up\n",
        ".config/pip/pip.conf": f"[global]\nindex-url = {index}/simple\n",
        ".config/uv/uv.toml": f'[[index]]\nurl = "{index}/simple"\ndefault = true\n',
        ".npmrc": f"registry={index}/\n{index.removeprefix('http:')}/:_auth={LOGIN}\naudit=false\n",
    }
    project.write({f"../home/{name}": text for name, text in settings.items()})
    setup = [
        'pip install -q --target "$OUT/pip" ours',
        'uv pip install -q --target "$OUT/uv" ours',
        'npm install --prefix "$OUT/npm" ours',
    ]
    project.run(tasks("shell: `touch a`", settings={"setup": setup, "checks": ["true"]}))

    for installed in ("pip/ours.py", "uv/ours.py", "npm/node_modules/ours/package.json"):
        assert (project.out / installed).exists()
    assert project.status()["sandbox"] == "bubblewrap"
