"""The extension's own views in real VS Code: the sidebar's lists, diffs and the run panel."""

from __future__ import annotations

from playwright.sync_api import FrameLocator, Locator

from tests.e2e.vscode import Text, VSCode, repeat_until_shown

_SHOW_BUTTONS_CSS = ".sidebar .monaco-list-row .actions { display: block !important; }"


class Sidebar:
    """A list is named by its heading: "Needs You", "Plans" or "Agents' Tasks"."""

    def __init__(self, code: VSCode) -> None:
        self._page = code.page
        self._icon = self._page.locator(".activitybar .action-item:has([aria-label^=planrun])")

    def show(self) -> None:
        if not self.pane("Plans").is_visible():
            self._icon.click()
        self.pane("Plans").wait_for()
        # Left on the icon, the pointer would bring up a tooltip over the list.
        self._page.mouse.move(0, 0)

    @property
    def badge(self) -> Locator:
        return self._icon.locator(".badge-content")

    def pane(self, name: str) -> Locator:
        heading = self._page.locator(".pane-header .title", has_text=name)
        return self._page.locator(".sidebar .pane", has=heading)

    def rows(self, name: str) -> Locator:
        return self.pane(name).locator(".monaco-list-row")

    def row(self, name: str, text: Text) -> Locator:
        found = self.rows(name).filter(has_text=text).first
        found.wait_for()
        return found

    def click(self, name: str, text: Text, button: str) -> None:
        self.click_in(self.row(name, text), button)

    def click_in(self, row: Locator, button: str) -> None:
        # A row has its buttons only while it is under the pointer, and it may move or be covered.
        shown = self._page.add_style_tag(content=_SHOW_BUTTONS_CSS)
        row.get_by_role("button", name=button, exact=True).click()
        shown.evaluate("style => style.remove()")
        self._page.mouse.move(0, 0)


class Changes:
    """The diff in front, with its comment threads."""

    def __init__(self, code: VSCode) -> None:
        self._code, self._page = code, code.page

    def line(self, text: Text) -> Locator:
        lines = ".monaco-diff-editor .editor.modified .view-lines > .view-line:visible"
        return self._page.locator(lines, has_text=text).first

    def thread(self, text: Text) -> Locator:
        found = self._page.locator(".review-widget:visible", has_text=text).first
        found.wait_for()
        return found

    def comment(self, line: Text, text: str) -> None:
        """Clicks the plus that appears in the margin beside the line."""
        editor = self.line(line).locator("xpath=ancestor::*[contains(@class, 'overflow-guard')]")
        plus = editor.locator(".comment-range-glyph.line-hover")
        _point_until_shown(self.line(line), plus)
        plus.click()
        form = self.thread("Start discussion")
        form.locator(".comment-form .view-line").click()
        self._page.keyboard.insert_text(text)
        form.get_by_role("button", name="Add Comment").click()

    def click(self, button: str) -> None:
        self._page.locator(".editor-actions").get_by_role("button", name=button).click()
        self._page.mouse.move(0, 0)


def run_panel(code: VSCode) -> FrameLocator:
    """The page of the run panel that is on screen."""
    page = code.page.frame_locator("iframe.webview.ready:visible").frame_locator("#active-frame")
    page.locator("main > *").first.wait_for()
    return page


def hover_over(code: VSCode, target: Locator, text: Text) -> Locator:
    """Rests the pointer on `target`, and gives the tooltip that contains `text`."""
    tooltip = code.page.locator(".monaco-hover:visible", has_text=text).first
    _point_until_shown(target, tooltip)
    return tooltip


def _point_until_shown(target: Locator, revealed: Locator) -> None:
    """Points again where `target` has moved or been redrawn under the pointer."""

    def point() -> None:
        target.page.mouse.move(0, 0)
        target.hover(position={"x": 60, "y": 8})

    repeat_until_shown(point, revealed)
