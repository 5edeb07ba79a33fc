"""The question about a table whose ends are in doubt: its sensible readings, best first."""

from collections.abc import Iterator
from itertools import combinations, islice, starmap

from store.errors import Doubt
from store.importing import replies
from store.importing.ends import ALIKE, FEW_COLUMNS, Column, Pair, authors, can_pair, fits, is_offered, named_place
from store.importing.parts import Posts
from store.readers import headings

_MOST_COMPARED_COLUMNS, _MOST_EDGE_ANSWERS, _MOST_PEOPLE = 40, 6, 2
Reading = tuple[str, dict[str, object]]


def question(
    label: str,
    free: list[Column],
    given: dict[str, Column],
    posts: Posts | None,
    time: dict[str, object],
    *,
    is_dated: bool,
) -> Doubt:
    """`time` is its option, where it is known."""
    free = [column for column in free if column.index not in (posts or ())]
    people = [given["source"]] if "source" in given else authors(free)[:_MOST_PEOPLE]
    pairs = _possible_pairs(free, given)
    # Where some pair has strong evidence, the others would only be noise.
    is_clear = any(source.likeness(target) >= ALIKE or _is_list_of_ends(target) for source, target in pairs)
    readings = list(_replies(people, posts)) if posts else []
    readings += islice(_edges(_sensible(pairs, is_clear=is_clear or bool(posts)), given), _MOST_EDGE_ANSWERS)
    if not pairs:
        readings += [_co_authors(column) for column in given.values() or free if column.is_list and column.may_hold_ids]
    for each in people if is_dated and "target" not in given else []:
        if given or not is_clear or (each.is_person and each.is_mostly_filled):
            log = {"source": each.option, "no_target": True}
            readings.append((f"no edges: each row is one activity of {each.label}", log))
    finding = "this looks like a list of posts. Which are" if posts else "which columns are"
    return Doubt(f"{label}: {finding} the two ends of an edge?", {words: options | time for words, options in readings})


def _replies(people: list[Column], posts: Posts) -> Iterator[Reading]:
    for author in people:
        table = author.table
        ids_repeat = not Column(table, posts.id).is_key
        scope = [index for index in replies.scopes(table, posts) if index != author.index][:1] if ids_repeat else []
        columns = ",".join(map(table.reference, [posts.id, posts.parent, *scope]))
        yield (
            f"from the {author.label} of each reply to that of its parent",
            {"replies": columns, "source": author.option},
        )


def _possible_pairs(free: list[Column], given: dict[str, Column]) -> list[Pair]:
    offered = list(filter(is_offered, free))
    if len(offered) > FEW_COLUMNS:
        offered = [column for column in offered if not column.may_be_a_quantity]
    if any(map(_is_list_of_ends, offered)):
        offered = [column for column in offered if not column.is_bare_number or column.is_key]
    if len(offered) > _MOST_COMPARED_COLUMNS:
        offered = [column for column in offered if column.is_list or column.is_named_as_id][:_MOST_COMPARED_COLUMNS]
    if given:
        pairs = [(given.get("source", column), given.get("target", column)) for column in offered]
    else:
        pairs = [pair for pair in starmap(_in_direction, combinations(offered, 2)) if not pair[0].is_list]
    return [pair for pair in pairs if can_pair(*pair)]


def _sensible(pairs: list[Pair], *, is_clear: bool) -> list[Pair]:
    """Best first. An end that is new in every row would only repeat the activity log."""
    pairs = [pair for pair in pairs if pair[0].is_mostly_filled] or pairs
    chosen = [pair for pair in pairs if fits(*pair) or _is_list_of_ends(pair[1])]
    others = (
        [] if is_clear else [(one, other) for one, other in pairs if other.is_list or not (one.is_key or other.is_key)]
    )
    chosen += [pair for pair in others if all(column.is_named_as_id for column in pair)]
    if not chosen:
        plain = [pair for pair in others if not any(column.may_be_a_quantity for column in pair)]
        chosen = [pair for pair in plain if len(plain) <= FEW_COLUMNS or pair[1].is_list]
    return sorted(dict.fromkeys(chosen), key=lambda pair: _rank(*pair), reverse=True)


def _edges(pairs: list[Pair], given: dict[str, Column]) -> Iterator[Reading]:
    owners = {target: source for source, target in reversed(pairs)}
    for source, target in pairs:
        if "target" in given or not target.is_list or owners[target] is source:
            yield _edge(source, target)
            if target.is_list and target.is_person and "source" not in given:
                yield _co_authors(target)


def _edge(source: Column, target: Column) -> Reading:
    options: dict[str, object] = {"source": source.option, "target": target.option}
    options |= {
        f"split_{end}s": each.separator for end, each in (("source", source), ("target", target)) if each.separator
    }
    if source.values & target.values and not source.likeness(target) and not target.is_named_as("target"):
        options["bipartite"] = True
    return f"from {source.label} to {'each name in ' if target.is_list else ''}{target.label}", options


def _co_authors(column: Column) -> Reading:
    options = {"source": column.option, "target": column.option, "split_sources": column.separator}
    return f"between each two names in {column.label}", {name: value for name, value in options.items() if value}


def _in_direction(one: Column, other: Column) -> Pair:
    """From a record to its list, and from a person to a thing."""
    first, second = sorted((one, other), key=lambda each: (each.is_list, named_place(each), not each.is_person))
    return first, second


def _is_list_of_ends(column: Column) -> bool:
    return column.is_list and (column.is_person or headings.hints_at(column.name, "references"))


def _rank(source: Column, target: Column) -> tuple[int, ...]:
    """Lists of references, then lists of people, then columns that share many ids. A list's owner is a record's id."""
    is_named_list = _is_list_of_ends(target)
    shared = len(source.values & target.values) if source.likeness(target) >= ALIKE else 0
    is_record = target.is_list and source.is_key and headings.is_id(source.name)
    return (
        is_named_list,
        is_named_list and not target.is_person,
        shared,
        is_record,
        fits(source, target),
        source.is_person,
        len(source.cells),
    )
