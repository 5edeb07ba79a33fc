"""What every question shares: settings, errors, the session, result keys, durations and wording."""

import importlib.util

from pinf_tui.core.errors import PinfError

_store = importlib.util.find_spec("store")
if _store is None or not _store.submodule_search_locations or not importlib.util.find_spec("store.quoting"):
    raise PinfError(
        f"pinf-tui has a package named `store`, and {_store.origin if _store else 'something'} shadows it. "
        "Rename that, or start Python in another folder.",
        "A module shadows pinf-tui's own",
    )
