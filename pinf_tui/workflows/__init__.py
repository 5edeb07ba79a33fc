"""What a user asks for, the same from the command line, the app and Python.

The modules here import neither DuckDB nor numpy, so that reading what is stored is quick. `numeric` has the rest.
"""

import importlib.util

from pinf_tui.model.errors import PinfError

_store = importlib.util.find_spec("store")
if _store is None or not _store.submodule_search_locations or not importlib.util.find_spec("store.workspace"):
    raise PinfError(
        f"pinf-tui has a package named `store`, and {_store.origin if _store else 'something'} shadows it. "
        "Rename that, or start Python in another folder.",
        "A module shadows pinf-tui's own",
    )
