"""Makes a VS Code window fall behind its extensions, as it does on a busy machine."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tests.e2e.vscode import VSCode
from tests.support.machine import wait_for

_INTERCEPT_JS = """self.WebSocket = class extends WebSocket {
    constructor(...given) {
        super(...given);
        this.addEventListener('message', event => {
            if (!self.held) return;
            event.stopImmediatePropagation();
            self.held.push({socket: this, data: event.data});
        });
    }
}"""

_IS_HELD_JS = "async text => (await new Blob(self.held.map(m => m.data)).text()).includes(text)"

_DELIVER_JS = """holdsOn => {
    const held = self.held;
    self.held = undefined;
    for (const {socket, data} of held) socket.dispatchEvent(new MessageEvent('message', {data}));
    if (holdsOn) self.held = [];
}"""


class Lag:
    """Make it before the window is opened."""

    def __init__(self, code: VSCode) -> None:
        self._page = code.page
        self._page.add_init_script(_INTERCEPT_JS)

    @contextmanager
    def holding(self) -> Iterator[None]:
        """What the window sends still goes out. What it is sent arrives at the end."""
        self._page.evaluate("self.held = []")
        yield
        self._page.evaluate(_DELIVER_JS)

    def deliver_until(self, condition: Callable[[], bool]) -> None:
        """Lets one round of messages through at a time. The answers to the last stay held."""
        wait_for(lambda: condition() or self._page.evaluate(_DELIVER_JS, True), "it is delivered")

    def wait_until_held(self, text: str) -> None:
        wait_for(lambda: self.is_held(text), f"the window is sent {text!r}")

    def is_held(self, text: str) -> bool:
        return bool(self._page.evaluate(_IS_HELD_JS, text))
