"""Keys and clicks, handed over one at a time.

Textual passes each key to the focused widget at once, while what the last key did may still be on its way
through other widgets. In a burst, as after a stalled SSH link, `down d y` would then remove the wrong network.
"""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress

from textual import events
from textual._xterm_parser import FOCUSIN, XTermParser
from textual.app import App
from textual.message import Message
from textual.message_pump import MessagePump

# The group of workers that finish what a key began, such as saving a new name. The next key waits for them.
BEFORE_NEXT_KEY = "before the next key"
# So that `q` still works while another process holds the workspace's lock.
_LONGEST_WAIT = 5
_SECONDS_BETWEEN_CHECKS = 0.005


class ParserWithoutAlt(XTermParser):
    """Textual reads Escape and a quick next key as Alt with that key, and so loses the Escape. The app has no Alt keys.

    A report that the terminal has the focus, which changes nothing, is put between the two.
    """

    _last = ""

    def feed(self, data: str) -> Iterable[Message]:
        last, self._last = self._last, data[-1:]
        return super().feed(re.sub(r"(?<=\x1b)(?=[^\[O])", FOCUSIN, last + data)[len(last) :])


class InputQueue:
    def __init__(self, app: App[None], deliver: Callable[[events.Event], Awaitable[None]]) -> None:
        self._app, self._deliver = app, deliver
        self._waiting: asyncio.Queue[events.Event] = asyncio.Queue()
        # Whether all input so far has had its effect.
        self.is_idle = True

    def put(self, event: events.Event) -> None:
        self.is_idle = False
        self._waiting.put_nowait(event)

    async def serve(self) -> None:
        await self._settle()
        while True:
            event = await self._waiting.get()
            self._app.call_later(self._deliver, event)
            if not isinstance(event, events.MouseMove):
                await self._settle()
            self.is_idle = self._waiting.empty()

    async def _settle(self) -> None:
        app = self._app
        with suppress(TimeoutError):
            async with asyncio.timeout(_LONGEST_WAIT):
                await _caught_up(app)
                while app.screen_stack:
                    # A key climbs from the focused widget to the app, which runs its binding.
                    for node in (app.focused or app.screen).ancestors_with_self:
                        await _caught_up(node)
                    if any(each.group == BEFORE_NEXT_KEY and not each.is_finished for each in app.workers):
                        await asyncio.sleep(_SECONDS_BETWEEN_CHECKS)
                    elif not self._has_messages():
                        return

    def _has_messages(self) -> bool:
        widgets = [widget for screen in self._app.screen_stack for widget in screen.walk_children(with_self=True)]
        return any(node.message_queue_size for node in (self._app, *widgets))


async def _caught_up(node: MessagePump) -> None:
    """Wait until `node` has handled the messages that it has now."""
    reached = asyncio.Event()
    if node.call_later(reached.set):
        await reached.wait()
    else:
        await asyncio.sleep(0)
