"""Where a network's attributes are kept. The file's name holds its digest, which keys every result made from it."""

from contextlib import suppress
from pathlib import Path

from store.errors import Damaged, UnknownNetwork
from store.workspace import files
from store.workspace.folder import Workspace
from store.workspace.records import Network


def find(workspace: Workspace, network: Network) -> Path | None:
    """A replacement that was killed may leave two, and then the newer counts."""
    written = {}
    for path in _all_in(workspace.edges_file(network).parent):
        with suppress(FileNotFoundError):
            written[path] = path.stat().st_mtime_ns
    return max(written, key=written.__getitem__, default=None)


def named(draft: Path) -> Path:
    """Gives a finished Parquet file in the workspace's scratch space the name that it will keep."""
    files.sync(draft)
    return draft.rename(draft.with_name(_name_for(draft)))


def publish(workspace: Workspace, network: Network, draft: Path | None) -> None:
    """Takes over a `named` file. None removes the attributes."""
    folder = workspace.edges_file(network).parent
    with workspace.changing():
        if not folder.exists():
            raise UnknownNetwork(f"{network.name} has been removed meanwhile.")
        kept = draft.replace(folder / draft.name) if draft else None
        files.sync(folder)
        for path in _all_in(folder):
            if path != kept:
                path.unlink()


def check(path: Path, network: Network) -> None:
    """Parquet would not notice a flipped bit."""
    if path.name != _name_for(path):
        raise Damaged(
            f"The attributes of {network.name} ({path}) are damaged. Restore them from a backup, or give them "
            "again with `pinf-tui label NAME --attributes FILE`."
        )


def _name_for(path: Path) -> str:
    return f"attributes.{files.digest(path)}.parquet"


def _all_in(folder: Path) -> list[Path]:
    return list(folder.glob("attributes.*.parquet"))
