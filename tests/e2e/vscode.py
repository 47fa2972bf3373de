"""Drives real VS Code (code-server in Chromium) the way a person would.

    with VSCode(scratch, vsix=vsix, env=env) as code:
        code.open(repository, "PLAN.md")
        code.click_lens("Run plan")
        code.click_notification("Approve")
        code.wait_for_status("2/2")

Every method waits for what it needs. Text is matched by substring, or by a compiled pattern.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self
from urllib.parse import quote, urlencode, urlsplit

from playwright.sync_api import Dialog, ElementHandle, Locator, Page, expect, sync_playwright
from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import TimeoutError as PlaywrightTimeout

from tests.e2e.code_server import TIMEOUT_S, CodeServer, require
from tests.support.machine import wait_for

Text = str | re.Pattern[str]

expect.set_options(timeout=TIMEOUT_S * 1000)

_GET_CHROMIUM = "Install it with `apt-get install chromium`, or install Google Chrome."

CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]

_EDITOR = ".editor-group-container.active .editor-instance .monaco-editor"

# Monaco reuses its nodes, so only their position on the screen gives their order.
_LINES_JS = """editor => [...editor.querySelectorAll('.view-lines > .view-line')]
    .map(line => ({
        top: line.getBoundingClientRect().top,
        text: line.textContent.replaceAll('\\u00a0', ' '),
    }))
    .sort((a, b) => a.top - b.top)"""

_LENS_JS = f"""([selector, title, above]) => {{
    const editor = document.querySelector(selector);
    if (!editor) return null;
    const lines = ({_LINES_JS})(editor);
    const top = node => node.getBoundingClientRect().top;
    return [...editor.querySelectorAll('.codelens-decoration a')]
        .filter(lens => lens.checkVisibility({{visibilityProperty: true}}))
        .filter(lens => new RegExp(title).test(lens.textContent.replaceAll('\\u00a0', ' ').trim()))
        .sort((a, b) => top(a) - top(b))
        .find(lens => above === null || lines.find(l => l.top > top(lens))?.text.includes(above));
}}"""

_MARKS_JS = """selector => [...document.querySelectorAll(selector + ' .glyph-margin-widgets .cgmr')]
    .sort((a, b) => a.getBoundingClientRect().top - b.getBoundingClientRect().top)
    .map(glyph => /base64,([^"]+)/.exec(getComputedStyle(glyph).backgroundImage)?.[1] ?? '')
    .flatMap(svg => /id="planrun-(\\w+)"/.exec(atob(decodeURIComponent(svg)))?.[1] ?? [])"""

# A notification leaves after some seconds, which a test would race, unless it seems pointed at.
_KEEP_NOTIFICATIONS_JS = """() => setInterval(() => {
    for (const toast of document.querySelectorAll('.notification-toast-container')) {
        toast.dispatchEvent(new MouseEvent('mouseover'));
    }
}, 1000)"""


def repeat_until_shown(gesture: Callable[[], None], revealed: Locator) -> None:
    def shows() -> bool:
        gesture()
        with suppress(PlaywrightTimeout):
            revealed.wait_for(timeout=5000)
        return revealed.is_visible()

    wait_for(shows, f"{revealed} is shown")


class VSCode:
    """One code-server with the extension installed, and one browser window on it.

    `env` is its whole environment, and so the language server's: nothing is inherited, and only
    code-server's own Node is added to PATH. Profile and log go in `scratch`, and so does the
    extension, unless `extensions` names a folder for it.
    With `trusted=False` a folder opens in Restricted Mode.
    """

    page: Page

    def __init__(
        self,
        scratch: Path,
        *,
        vsix: Path,
        env: Mapping[str, str],
        trusted: bool = True,
        settings: Mapping[str, object] | None = None,
        extensions: Path | None = None,
    ) -> None:
        self._server = CodeServer(
            scratch, env, trusted=trusted, settings=settings or {}, extensions=extensions
        )
        self._chromium = require(_GET_CHROMIUM, "chromium", "chromium-browser", "google-chrome")
        self._vsix = vsix
        self._cleanup = ExitStack()
        self._address = ""
        self.log = self._server.log

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    # Life cycle

    def start(self) -> None:
        try:
            self._server.install(self._vsix)
            self._address = self._cleanup.enter_context(self._server.serving())
            self._launch_browser()
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        """Close the editor. A run that it started goes on."""
        self._cleanup.close()

    def _launch_browser(self) -> None:
        playwright = self._cleanup.enter_context(sync_playwright())
        browser = playwright.chromium.launch(executable_path=self._chromium, args=CHROMIUM_FLAGS)
        self._cleanup.callback(browser.close)
        self.page = browser.new_page(viewport={"width": 1280, "height": 900})
        # Compressing the workbench for loopback would take the server a second.
        self.page.set_extra_http_headers({"Accept-Encoding": "identity"})
        self.page.set_default_timeout(TIMEOUT_S * 1000)

    # Windows and files

    def open(self, folder: Path, file: str | None = None) -> None:
        """Load a window on `folder`, in place of the last one, showing `file` within it.

        A `.code-workspace` file stands for several folders.
        """
        folder = folder.resolve()
        query = {"workspace" if folder.is_file() else "folder": str(folder)}
        if file:
            uri = f"vscode-remote://{urlsplit(self._address).netloc}{quote(str(folder / file))}"
            query["payload"] = json.dumps([["openFile", uri]])
        self.page.goto(f"{self._address}?{urlencode(query)}")
        self._wait_for_workbench()
        if file:
            self._wait_for_tab(file)

    def reload(self) -> None:
        """Load the window again, with the tabs that it has now."""
        # Without the payload, which would bring its file to the front.
        address = re.sub(r"&payload=[^&]*", "", self.page.url)
        self.page.evaluate("address => history.replaceState(null, '', address)", address)
        # The browser asks first while unsaved text has no backup yet. The answer is to stay.
        ends: list[str] = []

        def stay(dialog: Dialog) -> None:
            dialog.dismiss()
            ends.append("refused")

        def arrive(_: Page) -> None:
            ends.append("loaded")

        self.page.on("dialog", stay)
        self.page.on("domcontentloaded", arrive)
        while "loaded" not in ends:
            ends.clear()
            self.run_command("Developer: Reload Window")
            while not ends:
                self.page.wait_for_timeout(50)
        self.page.remove_listener("dialog", stay)
        self.page.remove_listener("domcontentloaded", arrive)
        self._wait_for_workbench()

    def click_tab(self, name: str) -> None:
        self.page.locator(".tab", has_text=name).click()
        self.page.mouse.move(0, 0)
        self._wait_for_tab(name)

    def _wait_for_workbench(self) -> None:
        self.page.locator(".monaco-workbench .statusbar-item").first.wait_for()
        # With no GPU, the status bar's spinner would keep a core busy.
        self.page.add_style_tag(content=".codicon { animation: none !important; }")
        self.page.evaluate(_KEEP_NOTIFICATIONS_JS)

    def _wait_for_tab(self, file: str) -> None:
        name = quote(Path(file).name)
        self.page.locator(f'{_EDITOR}[data-uri*="/{name}"] .view-line').first.wait_for()

    def trust_workspace(self) -> None:
        self.page.locator(".statusbar-item", has_text="Restricted Mode").click()
        editor = self.page.locator(".workspace-trust-editor")
        editor.get_by_role("button", name=re.compile(r"^Trust\b(?! Parent)")).first.click()
        self.page.locator(".workspace-trust-editor.trusted").wait_for()
        self.page.locator(".monaco-modal-editor-block .action-label.codicon-close").first.click()
        editor.wait_for(state="hidden")

    def use_theme(self, name: str) -> None:
        self.run_command("Preferences: Color Theme")
        self.page.get_by_placeholder("Select Color Theme").fill(name)
        self.pick(re.compile(f"^{re.escape(name)}$"))
        self.page.locator(".quick-input-widget").wait_for(state="hidden")

    def screenshot(self, path: Path) -> None:
        self.page.screenshot(path=path)

    # The editor

    def click_lens(self, title: str, *, above: str | None = None) -> None:
        """Click the first lens on screen titled `title`, above a line that contains `above`.

        Symbols around the title are ignored, but words are not: "Run" is not "Run plan".
        """
        while True:
            lens = self.wait_for_lens(title, above=above)
            try:
                lens.click()
                return
            except PlaywrightError as error:
                # VS Code replaces the lenses whenever the server refreshes them.
                if "not attached" not in error.message:
                    raise

    def wait_for_lens(self, title: str, *, above: str | None = None) -> ElementHandle:
        pattern = rf"^\W*{re.escape(title)}\W*$"
        lens = self.page.wait_for_function(_LENS_JS, arg=[_EDITOR, pattern, above]).as_element()
        assert lens is not None
        return lens

    def click_line(self, text: Text) -> None:
        """Put the cursor at the end of the line on screen that contains `text`."""
        self._lines(text).first.click(position={"x": 1, "y": 5})
        self.page.keyboard.press("End")

    def go_to(self, line: int, column: int) -> None:
        self.press("Control+G")
        self._quick_input.fill(f":{line}:{column}")
        self.pick(re.compile(rf"\b{line}\b.*\b{column}\b"))

    def hover_at(self, line: int, column: int) -> Locator:
        self.go_to(line, column)
        hover = self.page.locator(f"{_EDITOR} .monaco-hover:visible")

        def ask() -> None:
            # Not from the palette: the hover may open under the pointer, and close as that moves.
            self.press("ControlOrMeta+K")
            self.press("ControlOrMeta+I")

        # VS Code drops a hover that it is still waiting for when the editor scrolls or is laid out.
        repeat_until_shown(ask, hover)
        return hover

    def type(self, text: str, *, delay_ms: float = 0) -> None:
        self.page.keyboard.type(text, delay=delay_ms)

    def press(self, key: str) -> None:
        self.page.keyboard.press(key)

    def editor_text(self) -> str:
        """The lines on screen. Monaco draws no others, so save a long file and read that."""
        lines = self.page.locator(_EDITOR).evaluate(_LINES_JS)
        return "\n".join(line["text"] for line in lines)

    def wait_for_line(self, text: Text) -> None:
        self._lines(text).first.wait_for()

    def _lines(self, text: Text) -> Locator:
        return self.page.locator(f"{_EDITOR} .view-lines > .view-line", has_text=text)

    def marks(self) -> list[str]:
        """The marks beside the boxes on screen, top down: task states, unverified or left_open."""
        marks: list[str] = self.page.evaluate(_MARKS_JS, _EDITOR)
        return marks

    def wait_for_marks(self, marks: list[str]) -> None:
        self.page.wait_for_function(
            f"([selector, wanted]) => ({_MARKS_JS})(selector).join() === wanted.join()",
            arg=[_EDITOR, marks],
        )

    def wait_for_squiggle(self, severity: str) -> None:
        self.page.locator(f"{_EDITOR} .squiggly-{severity}").first.wait_for()

    def peek_problem(self) -> str:
        """The message of the next diagnostic after the cursor."""
        widget = self.page.locator(f"{_EDITOR} .marker-widget")
        self.press("F8")
        message = widget.inner_text()
        # Escape would go to a notification first.
        self.page.locator(f"{_EDITOR} .peekview-actions .codicon-close").click()
        widget.wait_for(state="hidden")
        return message

    def is_dirty(self) -> bool:
        return self.page.locator(".tab.dirty").count() > 0

    def wait_until_saved(self) -> None:
        expect(self.page.locator(".tab.dirty")).to_have_count(0)

    def save(self) -> None:
        self.press("ControlOrMeta+S")
        self.wait_until_saved()

    def type_in_terminal(self, text: str) -> None:
        """A shell reads what was typed before its first prompt."""
        self.page.locator(".terminal-wrapper.active .xterm.focus").wait_for()
        self.type(text)

    # The status bar

    @property
    def status_item(self) -> Locator:
        return self.page.locator('.statusbar-item[id="planrun.planrun.status"]')

    def status(self) -> str:
        return self.status_item.inner_text().strip()

    def status_colour(self) -> str | None:
        """Either "amber", "red" or None."""
        classes = (self.status_item.get_attribute("class") or "").split()
        if "warning-kind" in classes:
            return "amber"
        return "red" if "error-kind" in classes else None

    def wait_for_status_colour(self, colour: str) -> None:
        kind = {"amber": "warning-kind", "red": "error-kind"}[colour]
        expect(self.status_item).to_have_class(re.compile(kind))

    def wait_for_status(self, text: Text) -> None:
        expect(self.status_item).to_contain_text(text)

    def click_status(self) -> None:
        self.status_item.click()

    # Notifications

    def notification(self, text: Text = "") -> Locator:
        """Wait for a notification on screen that contains `text`."""
        found = self.page.locator(".notification-list-item", has_text=text).first
        found.wait_for()
        return found

    def notifications(self) -> list[str]:
        return self.page.locator(".notification-list-item-message").all_inner_texts()

    def show_notifications(self) -> None:
        """Bring back those that have left the screen."""
        self.page.locator('.statusbar-item[id="status.notifications"] a').dispatch_event("click")

    def click_notification(self, button: str, *, message: Text = "") -> None:
        items = self.page.locator(".notification-list-item", has_text=message)
        # The actions of one that can be withdrawn are links.
        pattern = re.compile("^" + r"\s".join(map(re.escape, button.split())) + "$")
        items.locator("a", has_text=pattern).first.click()

    # The palette, quick picks and input boxes

    @property
    def _quick_input(self) -> Locator:
        return self.page.locator(".quick-input-widget .quick-input-box input")

    def run_command(self, title: str) -> None:
        """Run a command by its whole title in the palette, such as "planrun: Run Task"."""
        self.press("F1")
        self._quick_input.fill(f">{title}")
        self.pick(re.compile(f"^{re.escape(title)}$"))

    def open_file(self, path: str) -> None:
        """Open a file in this window, by its full path."""
        self.press("F1")
        self._quick_input.fill(path)
        self.pick(Path(path).name)
        self._wait_for_tab(Path(path).name)

    def pick(self, label: Text) -> None:
        self.wait_for_choice(label).click()
        # Left there, the pointer would rest on the tab, whose tooltip covers the first lenses.
        self.page.mouse.move(0, 0)

    def wait_for_choice(self, label: Text) -> Locator:
        found = self.page.locator(".quick-input-list .label-name", has_text=label).first
        found.wait_for()
        return found

    def answer(self, text: str, *, prompt: Text) -> None:
        """Fill in the input box that asks `prompt`."""
        self.page.locator(".quick-input-message", has_text=prompt).wait_for()
        self._quick_input.fill(text)
        self._quick_input.press("Enter")
