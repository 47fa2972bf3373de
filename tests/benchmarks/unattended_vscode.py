"""A VS Code window that Playwright can let go of.

Attached, it copies every message between the window and its server, which takes a sixth of a core.
"""

import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.e2e.code_server import TIMEOUT_S
from tests.e2e.vscode import CHROMIUM_FLAGS, VSCode
from tests.support.machine import wait_for


class UnattendedVSCode(VSCode):
    def _launch_browser(self):
        self._playwright = self._cleanup.enter_context(sync_playwright())
        profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        folder = self._cleanup.enter_context(profile)
        flags = ["--headless", "--no-sandbox", "--no-first-run", "--window-size=1280,1040"]
        flags += ["--remote-debugging-port=0", f"--user-data-dir={folder}", *CHROMIUM_FLAGS]
        browser = subprocess.Popen(
            [self._chromium, *flags, "about:blank"],
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self._cleanup.callback(browser.wait)
        self._cleanup.callback(browser.terminate)
        ports = Path(folder, "DevToolsActivePort")
        self._port = wait_for(lambda: ports.exists() and ports.read_text().split(), "it is up")[0]
        self._attach()

    def _attach(self):
        self._browser = self._playwright.chromium.connect_over_cdp(f"http://127.0.0.1:{self._port}")
        self.page = self._browser.contexts[0].pages[0]
        self.page.set_default_timeout(TIMEOUT_S * 1000)

    @contextmanager
    def unattended(self):
        self._browser.close()
        yield
        self._attach()
