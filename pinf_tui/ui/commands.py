"""The keys that apply now, for the help and for the command palette."""

from functools import partial
from typing import Any

from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.screen import Screen
from textual.types import IgnoreReturnCallbackType


def described_keys(screen: Screen[Any]) -> list[tuple[str, str, IgnoreReturnCallbackType]]:
    """Each key as shown, what it does, and a way to run it. Textual's own keys are left out."""
    found: dict[str, tuple[str, str, IgnoreReturnCallbackType]] = {}
    for node, binding, *_ in screen.active_bindings.values():
        text = binding.tooltip or binding.description
        if (
            text
            and type(node).__module__.startswith(("pinf_tui.ui.panes", "pinf_tui.ui.main_screen", "pinf_tui.ui.page"))
            and binding.action != "screen.copy_text"
        ):
            run = partial(screen.app.run_action, binding.action, node)
            found.setdefault(
                text, ("enter" if binding.key == "enter" else screen.app.get_key_display(binding), text, run)
            )
    return list(found.values())


class KeyCommands(Provider):
    async def discover(self) -> Hits:
        for key, text, run in described_keys(self.screen):
            yield DiscoveryHit(f"{text}  ({key})", run)

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for key, text, run in described_keys(self.screen):
            if score := matcher.match(text):
                yield Hit(score, matcher.highlight(f"{text}  ({key})"), run)
