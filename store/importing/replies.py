"""Tables of posts, where each reply is an edge from its author to the author of its parent."""

from store.engine import Engine
from store.errors import AmbiguousInput, Answers, ReadError
from store.importing.doubts import ASKED_SHARE, ROUNDED, Doubts, examples, rounded_ids
from store.importing.parts import Part, Posts, Status
from store.importing.staging import Staged
from store.quoting import literal
from store.readers import cell_types
from store.readers.table import Table

# Reddit's kind of post, the brackets of a mail's id, and the `.0` of pandas.
_DECORATION = r"^t\d_|^<|>$|\.0$"
_SUBMISSION, _COMMENT = "t3_", "t1_"
_MOST_ANSWERS = 4


def post_columns(table: Table, text: str) -> Posts:
    names = text.split(",")
    if len(names) not in (2, 3):
        message = f"--replies takes two or three columns, as in id,parent_id or id,reply_to,chat, not {text!r}."
        raise ReadError(message, options=("replies",))
    return Posts(*(table.find(name, "replies") for name in names))


def scopes(table: Table, posts: Posts) -> list[int]:
    """The columns, such as a chat, within which the sample's ids are unique and its replies find their parents."""
    rows = list(zip(table.column(posts.id), table.column(posts.parent), strict=True))
    ids = {id_ for id_, _ in rows}

    def fits(index: int) -> bool:
        scoped = list(zip(table.column(index), rows, strict=True))
        known = {(scope, id_) for scope, (id_, _) in scoped}
        found = [(scope, parent) in known for scope, (_, parent) in scoped if parent in ids]
        return len(known) >= 0.9 * len(rows) and sum(found) > 0.9 * len(found) and any(table.column(index))

    return [index for index in range(table.width) if index not in posts and fits(index)]


def post_ids(parts: list[Part]) -> dict[str, list[str]]:
    """The SQL of `post` and `parent` for each part: texts that are equal where a reply answers a post."""
    all_posts = [part.posts for part in parts if part.posts]
    parents = (cell for part, posts in zip(parts, all_posts, strict=True) for cell in part.table.column(posts.parent))
    # Reddit numbers its submissions and its comments apart, so one bare id can be both.
    is_reddit = any(cell.startswith(_SUBMISSION) for cell in parents)

    def bare(index: int) -> str:
        """Null where it is missing. Most cells get no further than the quick tests."""
        cell = f"c{index}"
        has_kind = f"prefix({cell}, '{_SUBMISSION}') or prefix({cell}, '{_COMMENT}')"
        is_dressed = f"prefix({cell}, '<') or prefix({cell}, ' ') or suffix({cell}, ' ') or suffix({cell}, '.0')"
        return f"""case when strlen({cell}) < 6 and lower(trim({cell})) in {cell_types.MISSING_SQL} then null
            when {is_dressed} then regexp_replace(trim({cell}), '{_DECORATION}', '', 'g')
            when {has_kind} then {cell}[4:] else {cell} end"""

    def id_of(posts: Posts, index: int, is_submission: str) -> str:
        scope = "" if posts.within is None else f" || chr(31) || trim(coalesce(c{posts.within}, ''))"
        return bare(index) + scope + (f" || if({is_submission}, '{_SUBMISSION}', '{_COMMENT}')" if is_reddit else "")

    return {
        "post": [id_of(each, each.id, f"{bare(each.parent)} is null") for each in all_posts],
        "parent": [id_of(each, each.parent, f"contains(c{each.parent}, '{_SUBMISSION}')") for each in all_posts],
    }


def refuse_rounded_posts(engine: Engine, parts: list[Part]) -> None:
    """Rounding hits a whole column, so the samples show it."""
    cells = {cell for part in parts for index in (part.posts or ())[:2] for cell in part.table.column(index or 0)}
    if rounded := engine.rows(f"select name from ({rounded_ids(f'unnest({literal(sorted(cells))}) as ids(name)')})"):
        finding, question, keeping = ROUNDED
        text = f"{parts[0].table.label}: {finding.format(examples([name for (name,) in rounded]))}. {question}"
        raise AmbiguousInput(text, {keeping: {"keep_ids": True}})


def link_replies(engine: Engine, staged: Staged, doubts: Doubts, part: Part, *, skip_bad_rows: bool) -> None:
    """Makes each row's target the author of its parent: the post with that id in the same file, else in another."""
    posts = f"from {staged.name} where post is not null"
    summary = "min(source) as author, min(source) <> max(source) as is_unclear"
    engine.run(f"create temp table authors as select post, {summary} {posts} group by post", "finding parents")
    lookups = {"authors": "authors.post = parent"}
    if staged.files > 1 and (unclear := engine.value("select avg(is_unclear::int) from authors")):
        engine.run(f"create temp table nearby as select post, file, {summary} {posts} group by all", "finding parents")
        # Where many ids start anew in each file, a post in another file is no parent.
        others = {"authors": "false" if unclear >= ASKED_SHARE else lookups["authors"]}
        lookups = {"nearby": "nearby.post = parent and nearby.file = posts.file", **others}

    def first_of(column: str) -> str:
        return f"coalesce({', '.join(f'{table}.{column}' for table in lookups)})"

    joins = " ".join(f"left join {table} on {test}" for table, test in lookups.items())
    engine.run(
        f"""create temp table parents as select posts.rowid as row, {first_of("author")} as author,
            {first_of("is_unclear")} as is_unclear
        from {staged.name} as posts {joins}
        where status = {Status.KEPT} and parent <> coalesce(posts.post, 0) and {first_of("post")} is not null""",
        "finding parents",
    )
    unclear, total = engine.row("select count(*) filter (is_unclear), count(*) from parents")
    status = f"""case when status <> {Status.KEPT} then status when row is null or is_unclear then {Status.NO_PARENT}
        when author is null then {Status.NO_AUTHOR} else status end::utinyint"""
    engine.run("; ".join(f"drop table {table}" for table in lookups))
    staged.rewrite(
        engine,
        f"""select posts.* exclude (post, parent) replace (author as target, {status} as status)
        from {staged.name} as posts left join parents on row = posts.rowid order by posts.rowid""",
        "finding parents",
    )
    engine.run("drop table parents")
    if unclear and not skip_bad_rows:
        finding = "some replies answer an id that posts by different authors have"
        doubts.weigh(finding, "Within what is an id unique?", _scope_answers(part), unclear, total, "Left out")


def _scope_answers(part: Part) -> Answers:
    table, answers = part.table, dict[str, dict[str, object]]()
    if part.posts and part.posts.within is None:
        for index in [index for index in scopes(table, part.posts) if index != part.source][:_MOST_ANSWERS]:
            columns = ",".join(map(table.reference, (part.posts.id, part.posts.parent, index)))
            answers[f"within each {table.column_name(index)}"] = {"replies": columns}
    return answers | {"leave those replies out": {"skip_bad_rows": True}}
