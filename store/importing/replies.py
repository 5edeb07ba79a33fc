"""Tables of posts, where each reply is an edge from its author to the author of its parent."""

import re
from dataclasses import replace

from store.engine import Engine
from store.errors import AmbiguousInput, ReadError
from store.importing.name_checks import refuse_rounded_ids
from store.importing.parts import Part, Status
from store.options import ReadOptions
from store.readers import cell_types, headings
from store.readers.table import Table

_POST = "(post|comment|message|msg|tweet|status)?"
_ID_NAME = re.compile(f"{_POST}id(str)?")
_PARENT_NAME = re.compile(f"(parent|(in)?replyto|repliedto){_POST}(id)?(str)?")
# Reddit's kind of post, the brackets of a mail's id, and the `.0` of pandas.
_DECORATION = r"^t\d_|^<|>$|\.0$"
_REDDIT_SUBMISSION = "t3_"


def post_columns(table: Table, options: ReadOptions) -> tuple[int | None, ReadOptions]:
    """The column of the posts' ids, and options whose target is the column of their parents."""
    if not options.replies:
        if options.replies is None and not options.target:
            _ask_if_posts(table, options)
        return None, options
    if options.target:
        raise ReadError(
            "--replies finds each target itself. Leave out --target.", {"leave out --target": {"target": None}}
        )
    post_id, parent = table.find_two(options.replies, "replies", "id,parent_id")
    authors = _authors(table, [post_id, parent])
    if not options.source and len(authors) != 1:
        raise AmbiguousInput(
            f"{table.label}: which column holds a post's author? Name it with --source.\n{table.describe()}",
            {table.column_name(index): {"source": table.reference(index)} for index in authors},
            ("source",),
        )
    author = options.source or table.reference(authors[0])
    return post_id, replace(options, source=author, target=table.reference(parent))


def _ask_if_posts(table: Table, options: ReadOptions) -> None:
    names = [re.sub("[^a-z]", "", name.lower()) for name in table.header or []]
    ids = [index for index, name in enumerate(names) if _ID_NAME.fullmatch(name)]
    parents = [index for index, name in enumerate(names) if _PARENT_NAME.fullmatch(name)]
    if not ids or not parents:
        return
    authors = [table.find(options.source, "source")] if options.source else _authors(table, [*ids, *parents])
    if not authors or authors[0] in (*ids, *parents):
        return
    columns = f"{table.reference(ids[0])},{table.reference(parents[0])}"
    answers: dict[str, dict[str, object]] = {}
    for author in map(table.reference, authors):
        answers[f"yes, with the authors in {author}"] = {"replies": columns, "source": author}
        for target in headings.named(table.header or [], "target", exactly=True):
            ends: dict[str, object] = {"source": author, "target": table.reference(target)}
            answers[f"no, from {author} to {table.column_name(target)}"] = ends
    raise AmbiguousInput(
        f"{table.label} looks like a list of posts. Is each reply an edge from its author to its parent's author? "
        "If not, name the ends with --source and --target.",
        answers,
        ("target",),
    )


def about_the_time(table: Table, post_id: int, question: AmbiguousInput) -> AmbiguousInput:
    """Among posts, the question about columns can only be about the time."""
    times = [answer["time"] for answer in question.answers.values() if answer["time"] != table.reference(post_id)]
    return AmbiguousInput(
        f"{table.label}: which column holds the time of a post? Name it with --time.\n{table.describe()}",
        {str(time): {"time": time} for time in times},
        ("time",),
    )


def _authors(table: Table, taken: list[int]) -> list[int]:
    """Likeliest first. Columns such as `author_flair` or `last_editor_user` count only if there is no other."""
    named = {
        index: [word for word in headings.words(name) if not headings.hints_at(word, "author")]
        for index, name in enumerate(table.header or [])
        if index not in taken and headings.hints_at(name, "author") and not cell_types.holds_dates(table.column(index))
    }
    return [index for index, other_words in named.items() if not other_words] or list(named)


def find_parents(engine: Engine, parts: list[Part], *, keep_ids: bool) -> None:
    """Gives each part a copy of its rows with a `parent_author`. A parent may be in any of the files."""

    def bare(index: int | None) -> str:
        return f"regexp_replace(trim(c{index}), '{_DECORATION}', '', 'g')"

    def is_missing(index: int) -> str:
        return f"lower(trim(coalesce(c{index}, ''))) in {cell_types.MISSING_SQL}"

    for part in parts:
        part.keep_copy(engine)
        if keep_ids:
            continue
        for index in (part.post_id, part.target):
            refuse_rounded_ids(engine, f"(select trim(c{index}) as name from {part.copy})", part.table.label)
    posts = " union all ".join(
        f"""select {bare(part.post_id)} as post, coalesce(c{part.source}, '') as author,
            {is_missing(part.target)} or {bare(part.target)} = {bare(part.post_id)} as is_first,
            ({number}, rowid) as place from {part.copy} where not {is_missing(part.post_id or 0)}"""
        for number, part in enumerate(parts)
    )
    # Reddit numbers its submissions and its comments apart, so one bare id can be both.
    engine.run(
        f"""create temp table authors as select post,
            arg_min(author, place) filter (is_first) as of_first,
            arg_min(author, place) filter (not is_first) as of_reply
        from ({posts}) group by post""",
        "finding parents",
    )
    for part in parts:
        author = f"if(prefix(trim(c{part.target}), '{_REDDIT_SUBMISSION}'), of_first, coalesce(of_reply, of_first))"
        engine.run(
            f"""create or replace temp table {part.copy} as select posts.*, {author} as parent_author
            from {part.copy} as posts left join authors
                on post = if({bare(part.target)} = {bare(part.post_id)}, null, {bare(part.target)})
            order by posts.rowid""",
            "finding parents",
        )
        part.left_out[Status.NO_PARENT] = "parent_author is null"
    engine.run("drop table authors")
