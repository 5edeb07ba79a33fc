"""From the spellings of text ids to participants. Spellings are one participant when they have one key."""

import re
import unicodedata
from collections.abc import Callable, Iterator

from store.engine import Engine
from store.errors import Answers
from store.importing.doubts import Doubts, doubt_ids, edges_with, examples
from store.importing.parts import Status
from store.importing.staging import Staged
from store.options import ReadOptions
from store.quoting import literal
from store.readers import cell_types
from store.readers.table import spooled_query

# Invisible marks go, and full-width letters and fixed spaces become plain ones. The rest of NFKC would make 10² 102.
_PLAIN_LETTERS = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u202a\u202c\u2060"), "") | {
    code: unicodedata.normalize("NFKC", chr(code)) for code in (0xA0, 0x2007, 0x202F, 0x3000, *range(0xFF01, 0xFFEF))
}
_DOI_LINK = r"(?i)^(?:https?://(?:dx\.)?doi\.org/|doi: ?)(10\.\S+)$"
# Without a domain of letters, `name@1.0 (dev)` is a version and no address.
_MAILBOX = re.compile(r".*<[^<>@\s]+@[^<>@\s]+>|[^()@\s]+@[^()@\s]+\.[^\W\d]{2,} \([^()]*\)", re.DOTALL)
# What lists and notifications add to a sender's name.
_AFTER_THE_NAME = re.compile(r" via | - |[(\[]")
# Quicker than any pattern, and true of nearly every number.
_IS_PLAIN = "try_cast(name as bigint)::varchar = name"
_BATCH = 50_000


def all_numbers(engine: Engine, names: str) -> bool:
    """Whether a query of `name` has whole numbers, and otherwise only words for a missing value."""
    is_number = (
        rf"case when {_IS_PLAIN} then true else regexp_full_match(name, '-?\d+|{cell_types.WHOLE_AS_FLOAT}') end"
    )
    is_missing = f"lower(name) in {cell_types.MISSING_SQL}"
    others = f"from ({names}) where case when {is_number} then false else not {is_missing} end limit 1"
    return not engine.rows(others) and bool(engine.rows(f"from ({names}) where not {is_missing} limit 1"))


def keyed(engine: Engine, names: str, *, fold_case: bool, merge: bool = True, by_value: bool = False) -> str:
    """A query of `name` and more, with a `key` added.

    With `merge`, a name shares its key with its other Unicode forms, an address with its display names, a DOI with its
    link, and ann with @ann. Where all names are whole numbers, 7 does with 7.0, and `by_value` with 007.
    """
    key, rows = "name", f"({names})"
    if (merge or by_value) and all_numbers(engine, names):
        key = f"if(regexp_full_match(name, '{cell_types.WHOLE_AS_FLOAT}'), name::double::bigint::varchar, name)"
        key = f"regexp_replace({key}, '^0+(\\d)', '\\1')" if by_value else key
        return f"select *, case when {_IS_PLAIN} then name else {key} end as key from ({names})"
    if merge:
        is_mailbox = "(suffix(name, '>') or suffix(name, ')')) and contains(name, '@')"
        if forms := mapped(engine, f"from ({names}) where strlen(name) <> length(name) or {is_mailbox}", _plain_form):
            key, rows = "coalesce(form, name)", f"({names}) left join {forms} using (name)"
        key = rf"""case when prefix({key}, '@') then regexp_replace({key}, '^@(\w+)$', '\1')
            when contains({key}, '10.') then regexp_replace({key}, '{_DOI_LINK}', '\1') else {key} end"""
    others = " exclude (form)" if "form" in key else ""
    return f"select *{others}, {f'lower({key})' if fold_case else key} as key from {rows}"


def mapped(engine: Engine, names: str, function: Callable[[str], str]) -> str | None:
    """A table (name, form) of the names in a query that a Python function changes. None if the query is empty."""
    if not engine.rows(f"{names} limit 1"):
        return None
    table = f"forms_{engine.new_path().name}"
    engine.run(f"create temp table {table} as select distinct name from ({names})")

    def changed() -> Iterator[tuple[str, str]]:
        for start in range(0, engine.value(f"select count(*) from {table}"), _BATCH):
            engine.progress("finding participants", None)
            batch = engine.rows(f"from {table} where rowid >= {start} and rowid < {start + _BATCH}")
            yield from ((name, form) for (name,) in batch if (form := function(name)) != name)

    rows = spooled_query(engine, changed(), 2)
    engine.run(f"create or replace temp table {table} as select c0 as name, c1 as form from ({rows})")
    return table


def _plain_form(name: str) -> str:
    plain = unicodedata.normalize("NFC", name.translate(_PLAIN_LETTERS)).strip() or name
    addresses = {address for _, address in cell_types.mailboxes(plain)} if _MAILBOX.fullmatch(plain) else set()
    return addresses.pop() if len(addresses) == 1 and next(iter(addresses)) in plain else plain


def settle_names(engine: Engine, staged: Staged, doubts: Doubts, options: ReadOptions) -> None:
    """Drops the edges of nobody, and gives each spelling its `owner`: the code of the one that is shown."""
    names, fold_case, merge = f"from {staged.spellings}", bool(options.fold_case), options.merge_names is not False

    def drop_edges_of(nobody: str) -> None:
        if engine.rows(f"{nobody} limit 1"):
            codes, status = f"(select code {nobody})", Status.NO_AUTHOR if options.replies else Status.EMPTY_ENDPOINT
            staged.drop_rows(engine, f"source in {codes} or target in {codes}", status)
            staged.forget_unused_names(engine)

    if options.missing_ids:
        keys = keyed(engine, names, fold_case=fold_case, merge=merge)
        drop_edges_of(f"from ({keys}) where list_has_any({literal(options.missing_ids)}, [name, key])")
    if are_numbers := all_numbers(engine, names):
        drop_edges_of(f"{names} where lower(name) in {cell_types.MISSING_SQL}")
    if not options.keep_ids:
        doubt_ids(engine, staged, doubts, options.missing_ids)

    keys = keyed(engine, names, fold_case=fold_case, merge=merge)
    if has_twins := bool(engine.rows(f"from ({keys}) where key <> name limit 1")):
        engine.run(f"create temp table keys as {keys}", "finding participants")
        if options.merge_names is None and not are_numbers:
            _keep_doubtful_spellings_apart(engine, staged, doubts)
    else:
        engine.run(f"create temp view keys as select *, name as key {names}")
    if options.fold_case is None and merge and engine.rows("from keys where lower(key) <> key limit 1"):
        answers = {"yes, ignore case": {"fold_case": True}, "no, keep them apart": {"fold_case": False}}
        _doubt_twins(engine, staged, doubts, "select *, lower(key) as twins from keys", "differ only in case", answers)

    if has_twins:
        shown = "key" if are_numbers else "lower(name)" if fold_case else "name"
        owner = "first(code) over (partition by key order by name <> key, name)"
        engine.run(
            f"create temp table owned as select {shown} as name, code, {owner} as owner from keys",
            "finding participants",
        )
        engine.run(f"drop table keys; drop table {staged.spellings}")
        if merged := engine.value("select count(*) from owned where owner <> code"):
            doubts.notes.append(f"{merged:,} name(s) were other spellings of a participant, and count as that one.")
    else:
        engine.run(f"create temp view owned as select name, code, code as owner {names}")
    staged.spellings = "owned"


def _keep_doubtful_spellings_apart(engine: Engine, staged: Staged, doubts: Doubts) -> None:
    """@ann may be an account and ann a tag, and lists and notifications send from one address under many names."""
    mailboxes_by_address = engine.rows("""select key, list(name order by name) from keys
        where key <> name and contains(key, '@') group by key having count(*) > 1""")
    strangers = [name for address, names in mailboxes_by_address for name in _strangers(address, names)]
    engine.run("alter table keys add column twins varchar")
    engine.run(f"""update keys set twins = key, key = name
        where prefix(name, '@') and key <> name and key in (select key from keys where not prefix(name, '@'))
            or name in (select unnest({literal(strangers)}::varchar[]))""")
    answers = {"yes, merge them": {"merge_names": True}, "no, keep every spelling apart": {"merge_names": False}}
    grouped = "select * replace (coalesce(twins, key) as twins) from keys"
    _doubt_twins(engine, staged, doubts, grouped, "share a handle or an address", answers)
    engine.run("alter table keys drop column twins")


def _strangers(address: str, spellings: list[str]) -> list[str]:
    """Where an address has unrelated display names, the spellings whose name is not in the address itself."""

    def words(spelling: str) -> set[str]:
        shown = _AFTER_THE_NAME.split(spelling.replace(address, "").lstrip(" ("))[0]
        return set(re.findall(r"\w{2,}", unicodedata.normalize("NFKD", shown).casefold()))

    names = {spelling: name for spelling in spellings if (name := words(spelling))}
    first = next(iter(names.values()), set())
    if all(first & name for name in names.values()):
        return []
    account = address.partition("@")[0].casefold()
    return [spelling for spelling, name in names.items() if not any(word in account for word in name if len(word) > 2)]


def _doubt_twins(engine: Engine, staged: Staged, doubts: Doubts, keys: str, likeness: str, answers: Answers) -> None:
    """`keys` has the `twins` that a `key` would merge with. That touches the edges of all but the commonest of them."""
    engine.run(
        f"""create temp table twins as from ({keys})
        where twins in (select twins from ({keys}) group by twins having min(key) <> max(key))""",
        "finding participants",
    )
    if engine.rows("from twins limit 1"):
        engine.run(f"""create or replace temp table twins as
            select *, first(key) over (partition by twins order by uses desc, key) as commonest from (
                select *, sum(edges) over (partition by key) as uses from twins join (
                    select code, count(*) as edges from (select unnest([source, target]) as code {staged.kept})
                    semi join twins using (code) group by code) using (code))""")
        rarer = "from twins where key <> commonest"
        pair = engine.value(f"select [commonest, key] {rarer} order by uses desc, key limit 1")
        if edges := edges_with(engine, staged, rarer):
            finding = f"names such as {examples(pair[:1])} and {examples(pair[1:])} {likeness}"
            doubts.weigh(finding, "Are they one participant?", answers, edges, staged.statuses[Status.KEPT])
    engine.run("drop table twins")
