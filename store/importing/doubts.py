"""What the rows leave in doubt. From 1% of the edges a doubt is a question; below that, a note in the report."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from store.engine import Engine
from store.errors import AmbiguousInput, Answers, Doubt, ReadError
from store.importing.parts import SPREADSHEET_ERROR, Part, Status
from store.importing.staging import Staged
from store.quoting import literal
from store.readers import cell_types

ASKED_SHARE = 0.01
_GONE = "deleted|removed|unknown|missing|redacted|anonymous|suspended|withheld|unavailable|none|null|empty|blank"
_PLACEHOLDER = rf"[\[(<]({_GONE})( \w+)?[\])>]|deleted[ _-](user|account)|{SPREADSHEET_ERROR}"
# These can also be names, so one or two edges are no reason to ask.
_LIKELY_PLACEHOLDER = rf"{_GONE}|n/a|nan|\\n|<na>|undefined|ghost|-+|\?+|\."
_FEWEST_EDGES_OF_A_HUB = 3
_LONGEST_PLACEHOLDER = 24
# As surveys and statistics programs mark a missing value.
_MISSING_CODE = r"-(1|9+)(\.0)?"
_RECORD = r"""(?s)\{\s*['"]?\w+['"]?\s*:.*\}"""
_ROUNDED = r"(?i)-?\d(\.\d+)?e\+\d\d|(9\d{15}|\d{17,})\.0"
# A spreadsheet keeps 15 digits, and writes zeros for the rest.
_LONG_NUMBER, _ZEROED = r"\d{18,}", r"\d{15}0+"
_MOST_MISSING_IDS = 100

# For each kind of id: the finding, the question, and the answer that keeps such ids.
_KEEP = "no, keep them"
_NOBODY = (
    "{} may stand for nobody in particular",
    "As a participant it would gather the edges of many. Is it nobody?",
    _KEEP,
)
_BOTS = ("names such as {} are bots", "Leave them out?", _KEEP)
_RECORDS = (
    "cells such as {} hold whole records, which would match no id",
    "Name the field with the id, as in user.id, or export just that. Or are they names after all?",
    "they are names",
)
ROUNDED = (
    "ids such as {} were rounded when they were saved as numbers",
    "Different ones may have become one, so export them again as text. Or are they whole after all?",
    "they are whole",
)


@dataclass
class Doubts:
    """Those of one import."""

    label: str
    questions: list[Doubt] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def weigh(
        self,
        finding: str,
        question: str,
        answers: Answers,
        edges: float,
        total: float,
        meanwhile: str = "Kept as written",
    ) -> bool:
        """The doubt touches `edges` of `total`. Gives whether it is asked."""
        if not edges:
            return False
        if edges >= ASKED_SHARE * total:
            self.questions.append(
                Doubt(f"{self.label}: {finding} ({edges / total:.0%} of the edges). {question}", answers)
            )
            return True
        options = "".join(f"; see --{name.replace('_', '-')}" for name in next(iter(answers.values())))
        self.notes.append(f"{meanwhile}: {finding} (under {ASKED_SHARE:.0%} of the edges{options}).")
        return False

    @contextmanager
    def asked_later(self) -> Iterator[None]:
        """For a step whose result the other doubts do not need."""
        try:
            yield
        except AmbiguousInput as question:
            self.questions += question.doubts

    @contextmanager
    def asked_at_the_end(self) -> Iterator[None]:
        """An error that follows an open question may be its effect, so the question comes first."""
        try:
            with self.asked_later():
                yield
        except ReadError:
            if not self.questions:
                raise
        if self.questions:
            raise AmbiguousInput(*self.questions[0], others=self.questions[1:])


def examples(names: list[str]) -> str:
    return ", ".join(repr(name[:80]) for name in names[:3])


def edges_with(engine: Engine, staged: Staged, names: str) -> int:
    """`names` is a query of spellings."""
    codes = f"(select code from ({names}))"
    return engine.value(f"select count(*) {staged.kept} and (source in {codes} or target in {codes})")


def whole_row(part: Part) -> str:
    """SQL for the text of a row, but for the unnamed row numbers of R and pandas."""
    table = part.table
    named = [index for index in range(table.width) if not table.header or table.header[index]]
    cells = ", chr(31), ".join(f"c{index}" for index in sorted(named, key=table.column_name))
    return f"concat({cells})"


def settle_repeats(engine: Engine, staged: Staged, doubts: Doubts, event_id: str | None) -> None:
    """Rows with the `row_code` of an earlier one are dropped, or else a doubt that names their `event_id`."""
    if event_id is None:
        firsts = f"select min(rowid) {staged.kept} group by row_code, time"
        staged.drop_rows(engine, f"rowid not in ({firsts})", Status.REPEAT)
        return
    total = staged.statuses[Status.KEPT]
    doubts.weigh(
        f"some rows repeat another one whole, even its {event_id}",
        "Were they saved twice?",
        {"yes, count each once": {"drop_repeats": True}, "no, each row counts": {"drop_repeats": False}},
        total - engine.value(f"select count(distinct hash(row_code, time)) {staged.kept}"),
        total,
    )


def doubt_shared_ids(engine: Engine, staged: Staged, doubts: Doubts, columns: dict[str, str]) -> None:
    """For a column of people and one of things."""
    shared = f"(select source as code {staged.kept} intersect select target {staged.kept})"
    doubts.weigh(
        f"{columns['source']} and {columns['target']} have ids in common",
        "Does one id mean different participants in the two columns?",
        {"yes, keep the columns apart": {"bipartite": True}, "no, one set of ids": {"bipartite": False}},
        edges_with(engine, staged, shared),
        staged.statuses[Status.KEPT],
    )


def rounded_ids(names: str) -> str:
    """Of a relation with a `name`, a query of those that lost digits when they were saved as numbers."""
    numbers = f"from {names} where ascii(name) <= ascii('9')"
    long = f"{numbers} and strlen(name) > 17 and regexp_full_match(name, '{_LONG_NUMBER}')"
    return f"""{numbers} and (contains(name, '+') or suffix(name, '.0')) and regexp_full_match(name, '{_ROUNDED}')
            and not regexp_full_match(name, '{cell_types.WHOLE_AS_FLOAT}')
        union all {long}
            and (select count(distinct name) > 2 and bool_and(regexp_full_match(name, '{_ZEROED}')) {long})"""


def doubt_ids(engine: Engine, staged: Staged, doubts: Doubts, missing_ids: tuple[str, ...]) -> None:
    """Ids that may be no participants: rounded numbers, whole records, bots and placeholders."""
    spellings, total = f"from {staged.spellings}", staged.statuses[Status.KEPT]
    short = f"{spellings} where strlen(name) <= {_LONGEST_PLACEHOLDER}"
    negative = rf"{short} and prefix(name, '-') and regexp_full_match(name, '-\d+(\.0)?')"
    kinds = [
        (ROUNDED, rounded_ids(str(staged.spellings))),
        (_RECORDS, f"{spellings} where prefix(name, '{{') and regexp_full_match(name, {literal(_RECORD)})"),
        (_BOTS, f"{spellings} where contains(name, '[bot]')"),
        (
            _NOBODY,
            f"""{short} and regexp_full_match(name, '(?i){_PLACEHOLDER}') union all
            {negative} and (select bool_and(regexp_full_match(name, '{_MISSING_CODE}')) {negative})""",
        ),
    ]
    queries = [f"{short} and regexp_full_match(name, '(?i)na|{_LIKELY_PLACEHOLDER}')", *(query for _, query in kinds)]
    lists = (f"(select list(name order by name)[:{_MOST_MISSING_IDS}] from ({query}))" for query in queries)
    words, *found = engine.row(f"select {', '.join(lists)}")
    suspects = [(*kind, names) for kind, names in zip(kinds, found, strict=True) if names]
    for word in words or []:
        query = f"{spellings} where name = {literal(word)}"
        # NA is too often a name to ask about: Namibia, North America, sodium.
        if word.lower() != "na" and edges_with(engine, staged, query) >= _FEWEST_EDGES_OF_A_HUB:
            suspects.append((_NOBODY, query, [word]))
        else:
            doubts.notes.append(f"Kept as a participant: {word!r}. If it stands for nobody, use --missing-ids.")
    for (finding, question, keeping), query, names in suspects:
        dropping = {"yes, drop those edges": {"missing_ids": (*missing_ids, *names)}} if keeping == _KEEP else {}
        answers: Answers = {**dropping, keeping: {"keep_ids": True}}
        doubts.weigh(finding.format(examples(names)), question, answers, edges_with(engine, staged, query), total)
