"""Ids that are not what they seem: placeholders, rounded numbers, records, twins in case, two kinds in one range."""

from store.engine import Engine
from store.errors import AmbiguousInput, ReadError
from store.importing.judging import Staged
from store.importing.parts import Status
from store.quoting import literal
from store.readers import cell_types

_GONE = "deleted|removed|unknown|missing|redacted|anonymous|suspended|withheld|unavailable|none|null|empty|blank"
_PLACEHOLDER = rf"[\[(<]({_GONE})( \w+)?[\])>]|deleted[ _-](user|account)|#(ref|value|num|div/0)!|#name\?"
# These can also be names, so they are asked about only once they would be a hub. NA is a name: Namibia, sodium.
_LIKELY_PLACEHOLDER = rf"{_GONE}|n/a|nan|#n/a|\\n|<na>|undefined|ghost|-+|\?+|\."
# As surveys and statistics programs mark a missing value.
_MISSING_CODE = r"-(1|9+)(\.0)?"
_RECORD = r"""(?s)\{\s*['"]?\w+['"]?\s*:.*\}"""
_HUB_EDGES, _HUB_SHARE = 3, 0.01
_LONGEST_PLACEHOLDER = 24
_ROUNDED = r"-?\d(\.\d+)?e\+\d\d|(9\d{15}|\d{17,})\.0"
# A spreadsheet keeps 15 digits, and writes zeros for the rest.
_LONG_NUMBER, _ZEROED = r"\d{18,}", r"\d{15}0+"


def refuse_rounded_ids(engine: Engine, names: str, label: str) -> None:
    """`names` is a relation with a `name`."""
    numbers = f"from {names} where ascii(name) <= ascii('9')"
    is_rounded = f"regexp_full_match(lower(name), '{_ROUNDED}')"
    example = engine.value(f"""select min(name) {numbers}
        and (contains(name, '+') or suffix(name, '.0')) and {is_rounded}
        and not regexp_full_match(name, '{cell_types.WHOLE_AS_FLOAT}')""")
    example = example or engine.value(f"""select min(name) {numbers} and regexp_full_match(name, '{_LONG_NUMBER}')
        having count(distinct name) > 2 and bool_and(regexp_full_match(name, '{_ZEROED}'))""")
    if example:
        raise ReadError(
            f"{label}: ids such as {example} were rounded when they were saved as numbers, so different ones "
            "may have become one. Export them again as text. If they are whole after all, use --keep-ids.",
            {"they are whole": {"keep_ids": True}},
        )


def refuse_records(engine: Engine, staged: Staged, label: str) -> None:
    is_record = f"prefix(name, '{{') and regexp_full_match(name, {literal(_RECORD)})"
    if example := engine.value(f"select min(name) from {staged.spellings} where {is_record}"):
        raise ReadError(
            f"{label}: cells such as {example[:80]!r} hold whole records, which would match no id. "
            "Export just the field with the id. If they are names after all, use --keep-ids.",
            {"they are names": {"keep_ids": True}},
        )


def ask_about_placeholders(engine: Engine, staged: Staged, label: str, missing_ids: tuple[str, ...]) -> None:
    short = f"from {staged.spellings} where strlen(name) <= {_LONGEST_PLACEHOLDER}"
    found = engine.rows(f"""select name, code, regexp_full_match(name, '(?i){_PLACEHOLDER}') {short}
        and regexp_full_match(name, '(?i){_PLACEHOLDER}|{_LIKELY_PLACEHOLDER}') order by name""")
    least = max(_HUB_EDGES, _HUB_SHARE * staged.statuses[Status.KEPT])
    names = [
        name
        for name, code, is_plain in found
        if is_plain or engine.value(f"select count(*) {staged.kept} and {code} in (source, target)") >= least
    ]
    is_negative = r"prefix(name, '-') and regexp_full_match(name, '-\d+(\.0)?')"
    are_codes = f"bool_and(regexp_full_match(name, '{_MISSING_CODE}'))"
    names += engine.value(f"select list(name order by name) {short} and {is_negative} having {are_codes}") or []
    if names:
        raise AmbiguousInput(
            f"{label}: does {' or '.join(map(repr, names))} stand for nobody in particular? "
            "As a participant, it would gather the edges of many.",
            {
                "yes, drop those edges": {"missing_ids": (*missing_ids, *names)},
                "no, it is a participant": {"keep_ids": True},
            },
        )


def ask_about_case(engine: Engine, keyed: str, label: str) -> None:
    """`keyed` is a query of the participants' `key`."""
    if not engine.rows(f"from ({keyed}) where lower(key) <> key limit 1"):
        return
    twins = engine.rows(f"""select min(key), max(key) from ({keyed})
        group by lower(key) having min(key) <> max(key) order by 1 limit 1""")
    if twins:
        raise AmbiguousInput(
            f"{label}: some names differ only in case, such as {twins[0][0]!r} and {twins[0][1]!r}. "
            "Are they one participant?",
            {"yes, ignore case": {"fold_case": True}, "no, keep them apart": {"fold_case": False}},
        )


def ask_about_shared_ids(engine: Engine, staged: Staged, label: str) -> None:
    if engine.rows(f"{staged.kept} and source in (select target {staged.kept}) limit 1"):
        raise AmbiguousInput(
            f"{label}: the user and item columns share ids. Are user 1 and item 1 different participants?",
            {"yes, keep the columns apart": {"bipartite": True}, "no, one set of ids": {"bipartite": False}},
        )


def doubtful_names(engine: Engine, staged: Staged) -> list[str]:
    """Among text ids these are kept, but may be an accident."""
    longest = max(map(len, cell_types.MISSING))
    found = engine.rows(f"""select name from {staged.spellings}
        where strlen(name) <= {longest} and lower(name) in {cell_types.MISSING_SQL} order by name limit 3""")
    names = ", ".join(repr(name) for (name,) in found)
    return [f"Kept as participants: {names}. If they stand for nobody, use --missing-ids."] if found else []
