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

_DELIVER_JS = """async ({holdsOn, unless}) => {
    const round = [...self.held];
    for (const {data} of unless ? round : []) {
        const text = await new Blob([data]).text();
        if (unless.every(part => text.includes(part))) return true;
    }
    const due = holdsOn ? round : self.held;
    const later = self.held.slice(due.length);
    self.held = undefined;
    for (const {socket, data} of due) socket.dispatchEvent(new MessageEvent('message', {data}));
    if (holdsOn) self.held = later;
    return false;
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
        self._page.evaluate(_DELIVER_JS, {})

    def deliver_until(self, condition: Callable[[], bool]) -> None:
        """Lets one round of messages through at a time. The answers to the last stay held."""
        wait_for(lambda: condition() or self._deliver_a_round(), "it is delivered")

    def deliver_up_to(self, *parts: str) -> None:
        """The same, but stops before the round that has a message with all these parts."""
        wait_for(lambda: self._deliver_a_round(parts), f"the window is sent {parts}")

    def _deliver_a_round(self, unless: tuple[str, ...] | None = None) -> bool:
        return bool(self._page.evaluate(_DELIVER_JS, {"holdsOn": True, "unless": unless}))
