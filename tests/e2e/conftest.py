import os
from contextlib import ExitStack, suppress

import pytest
from playwright.sync_api import Error as PlaywrightError

from tests.e2e.vscode import VSCode
from tests.support.machine import ROOT

VSIX = ROOT / "dist" / "planrun.vsix"
RESULTS = ROOT / "test-results"


@pytest.fixture(scope="session")
def go_cache(tmp_path_factory):
    """One for all of pytest's workers, since filling it takes longer than the tests."""
    own = tmp_path_factory.getbasetemp()
    return (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "go-cache"


@pytest.fixture
def screenshot(request):
    """Keeps a picture of the window in test-results/."""
    RESULTS.mkdir(exist_ok=True)
    return lambda code, name: code.screenshot(RESULTS / f"{request.node.name}-{name}.png")


@pytest.fixture
def launch(project, screenshot, tmp_path_factory):
    """Starts VS Code with the packaged extension, in the project's environment."""
    if not VSIX.exists():
        pytest.fail(f"{VSIX} is missing. Build it with `make vsix`.")

    def last_look(code):
        # A test may have closed its editor already.
        with suppress(PlaywrightError):
            if not code.page.is_closed():
                code.show_notifications()
                screenshot(code, "end")

    with ExitStack() as editors:

        def launch(**options):
            options["extensions"] = tmp_path_factory.getbasetemp() / "extensions"
            code = VSCode(project.scratch / "vscode", vsix=VSIX, env=project.env, **options)
            editors.enter_context(code)
            editors.callback(last_look, code)
            return code

        yield launch
