"""Which participant an id in a table of attributes stands for. The engine must be reading the network."""

from typing import NamedTuple

from store.engine import Engine
from store.importing.name_keys import all_numbers, keyed
from store.origin import SIDE_PREFIX, has_two_sides, read_origin
from store.records import Network

_SIDES = ("source", "target")
_PARTICIPANTS = "select id, name from network.participants"
# As pandas writes a whole number, and as a spreadsheet does without its leading zeros.
_BY_VALUE = r"regexp_replace(given, '^0*(\d+?)(\.0)?$', '\1')"


class Identified(NamedTuple):
    # The given rows with their participant's `id`, which is null for a stranger.
    relation: str
    # In a network with two sides, the one that bare ids were taken to be of.
    side: str | None = None


def identify(engine: Engine, network: Network, rows: str) -> Identified:
    """`rows` is a relation with the column `given`. Spellings are one participant where the edges' were."""
    if network.report.integer_ids:
        number = r"try_cast(if(regexp_full_match(given, '\d+(\.0)?|\d(\.\d)?e\+\d\d'), given, null) as integer)"
        return Identified(
            _joined(f"select *, {number} as key from {rows}", "select id, id as key from network.participants")
        )
    if all_numbers(engine, _PARTICIPANTS):
        by_value = keyed(engine, _PARTICIPANTS, fold_case=False, by_value=True)
        if _have_own_keys(engine, by_value):
            return Identified(_joined(f"select *, {_BY_VALUE} as key from {rows}", by_value))
    fold_case = _folds_case(engine)
    if has_two_sides(engine):
        return _on_two_sides(engine, rows, fold_case)
    participants = keyed(engine, _PARTICIPANTS, fold_case=fold_case)
    if not _have_own_keys(engine, participants):
        # 1.0 kept some spellings apart that now share a key.
        return Identified(
            _joined(f"select *, given as key from {rows}", f"select id, name as key from ({participants})")
        )
    return Identified(_joined(keyed(engine, f"select *, given as name from {rows}", fold_case=fold_case), participants))


def _have_own_keys(engine: Engine, participants: str) -> bool:
    return engine.value(f"select count(*) = count(distinct key) from ({participants})")


def _on_two_sides(engine: Engine, rows: str, fold_case: bool) -> Identified:
    def with_sides(query: str, column: str) -> str:
        side, name = f"regexp_extract({column}, {SIDE_PREFIX}, 1)", f"regexp_replace({column}, {SIDE_PREFIX}, '')"
        return keyed(engine, f"select *, nullif({side}, '') as side, {name} as name from {query}", fold_case=fold_case)

    given = with_sides(rows, "given")
    participants = with_sides("(select id, name as stored from network.participants)", "stored")

    def overlap(side: str) -> float:
        """Jaccard's index, since users and items are often numbered alike."""
        return engine.value(f"""select count(*) filter (bare = key) / count(*)
            from (select distinct key as bare from ({given}) where side is null)
            full join (select key from ({participants}) where side = '{side}') on bare = key""")

    side = max(_SIDES, key=overlap)
    return Identified(
        _joined(
            f"select * replace (coalesce(side, '{side}') || key as key) from ({given})",
            f"select id, side || key as key from ({participants})",
        ),
        side,
    )


def _joined(rows: str, participants: str) -> str:
    return f"(from ({rows}) left join (select id, key from ({participants})) using (key))"


def _folds_case(engine: Engine) -> bool:
    """Where the import was not told, names that are all in lower case have probably been folded before."""
    origin = read_origin(engine)
    asked = origin.options.get("fold_case") if origin else None
    return _holds_for_all(engine, "name = lower(name)") if asked is None else asked


def _holds_for_all(engine: Engine, test: str) -> bool:
    return not engine.rows(f"from network.participants where not ({test}) limit 1")
