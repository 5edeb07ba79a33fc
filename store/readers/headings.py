"""What a column's name says about its role."""

import re

_FILLER = {"id", "ids", "node", "name", "address", "email", "idx", "index", "key", "vertex"}
_WORDS = {
    "source": "source src from sender origin citing referring caller sent ego payer rater follower "
    "absender von quelle origen remitente expéditeur",
    "target": "target tgt trg dst dest destination to recipient recipients receiver receivers cited "
    "callee alter payee ratee followee empfänger ziel destino destinatario destinataire",
    "time": "time timestamp timestamps ts t date datetime year day when created epoch unixts unixtime "
    "start begin onset datum zeit fecha jahr année annee año timeset py",
}
_ROLE_OF = {word: role for role, words in _WORDS.items() for word in words.split()}
_USERS = "user u customer reviewer listener student"
_ITEMS = "item i product movie page book song track artist business venue video course repo asin target"
# These often stand beside the real ends, as a tweet's id does, so they never choose the columns.
_OTHER_USERS = (
    "author owner member voter commenter editor reader buyer client visitor player account username poster speaker "
    "person actor creator contributor committer donor patient employee inventor"
)
_OTHER_ITEMS = (
    "post thread topic forum question answer comment tweet story article paper tag group event project issue "
    "photo image game app recipe place location poi file channel subreddit hashtag repository sku"
)
_THINGS = f"{_ITEMS} {_OTHER_ITEMS}".split()
# AU and AF are Web of Science's authors.
_PEOPLE = f"{_USERS} {_OTHER_USERS} sender by email seller friend who whom cast au af".split()
_PEOPLE += [f"{word}s" for word in _PEOPLE if len(word) > 2]
_FORMS_OF_A_NAME = {"login", "handle", "screen", "display", "full", "names", "s"}
_ID_WORDS = {"id", "ids", "uuid", "guid", "hash", "sha", "key", "code", "no", "doi", "eid", "ut"}
_POST = "(post|comment|message|msg|tweet|status|utterance)?"
_LETTER_PAIRS = [("u", "v"), ("i", "j"), ("a", "b"), ("head", "tail"), ("tail", "head")]
# Words that say what a column is once its role is in question, but never choose the role.
_HINTS = {
    "period": "times month quarter week hour step timestep period round wave frame tick snapshot moment",
    "measure": "weight weights count value amount rating score sign duration length size frequency freq "
    "qty quantity items units price cost total sum revenue sales fare distance age citations likes views votes",
    "description": "kind type category label relation subject title text body note status description abstract action",
    "opening": "start begin onset first created join joined citing referring source src from",
    "closing": "end terminus stop finish updated modified closed last leave left exit expiry cited target dst to",
    "publication": "publication published pub",
    "personal": "birth birthday birthdate born dob join joined signup registered registration",
    "operation": "op operation event action change",
    "event": "event message msg order invoice transaction tweet post comment commit",
    "references": "references referenced refs cites cited cr to recipients mentions",
}


def _split(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-ZÀ-Þ]?[a-zß-ÿ]+|[A-ZÀ-Þ]+(?![a-zß-ÿ])|\d+", name)]


def words(name: str) -> list[str]:
    """`FromNodeId` and `from_node_id` both give ["from"]."""
    found = _split(name)
    if len(found) == 1:
        found = [re.sub(r"(?<=\w{2})(nodeid|node)$|(?<=\w{4})id$", "", found[0])]
    return [word for word in found if word not in _FILLER] or found


def named(header: list[str], role: str, *, exactly: bool) -> list[int]:
    """Columns whose name is, or else contains, a word for the role."""

    def matches(name: list[str]) -> bool:
        roles = [_ROLE_OF.get(word) for word in name]
        if exactly:
            return bool(roles) and all(each == role for each in roles)
        return role in roles and (role == "time" or "time" not in roles)

    return [index for index, name in enumerate(header) if matches(words(name))]


def are_counterparts(source: str, target: str) -> bool:
    """Whether the names differ only in their ends' words, as `from_user` and `to_user` do."""
    rests = [[word for word in words(name) if word not in _ROLE_OF] for name in (source, target)]
    return names_two_ends([source, target]) and rests[0] == rests[1] and not is_no_end(source)


def are_two_kinds(one: str, other: str) -> bool:
    """Whether one column names people and the other things, in either order."""
    users = f"{_USERS} {_OTHER_USERS}".split()
    # A `source_user` or a `target_post` has a role, not a kind. But an `owner_user` is a user.
    return any(
        words(person) and set(words(person)) <= set(users) and is_thing(thing)
        for person, thing in ((one, other), (other, one))
    )


def is_thing(name: str) -> bool:
    return " ".join(words(name)) in _THINGS


def is_person(name: str, *, exactly: bool = False) -> bool:
    """`last_editor_user` is one, but not exactly. `author_flair` is none."""
    found = _whose(name)
    return found in (["source"], ["from"]) or (bool(found) and set(found if exactly else found[-1:]) <= set(_PEOPLE))


def name_one_participant(one: str, other: str) -> bool:
    """As `user.name` and `user.screen_name` do, or `owner` and `owner.login`."""
    is_inside = other.startswith(f"{one}.") or one.startswith(f"{other}.")
    first, second = ([word for word in _whose(name) if word not in ("detail", "data")] for name in (one, other))
    return is_inside or (one != other and bool(first) and first == second)


def _whose(name: str) -> list[str]:
    return [word for word in words(name) if word not in _FORMS_OF_A_NAME]


def is_id(name: str) -> bool:
    found = _split(name)
    return bool(found) and (found[-1] in _ID_WORDS or re.fullmatch(r"\w{4,}id", found[-1]) is not None)


def is_no_end(name: str) -> bool:
    """Whether it names a count, an amount, a description or a time."""
    is_count = re.match(r"(n|num|number|no) \w|cited by|times cited", " ".join(_split(name)))
    is_other = hints_at(name, "measure") or hints_at(name, "description") or named([name], "time", exactly=True)
    return bool(is_count or is_other) and not is_id(name)


def says_nothing(name: str) -> bool:
    """As R's V1, or a bare letter."""
    return re.fullmatch(r"(?i)\W*([a-z]|col|column|var|field)?[\W_]*\d*\W*", name) is not None


def is_post_id(name: str) -> bool:
    return re.fullmatch(f"{_POST}id(str)?", "".join(_split(name))) is not None


def is_parent_id(name: str) -> bool:
    return re.fullmatch(f"(parent|(in)?replyto|repliedto){_POST}(id)?(str)?", "".join(_split(name))) is not None


def hints_at(name: str, kind: str) -> bool:
    return not set(words(name)).isdisjoint(_HINTS[kind].split())


def paired(header: list[str]) -> list[tuple[int, int]]:
    """Neighbours that name two ends only together: node1 and node2, u and v, user and item."""
    pairs: list[tuple[int, int]] = []
    for index in range(len(header) - 1):
        left, right = words(header[index]), words(header[index + 1])
        same_stem = bool(left) and bool(right) and left[:-1] == right[:-1] and "time" not in map(_ROLE_OF.get, left)
        # V1, V2, V3 are R's names for columns that have none.
        is_series = any(words(name)[:-1] == left[:-1] and words(name)[-1:] in (["0"], ["3"]) for name in header)
        are_twins = same_stem and not is_series and (left[-1], right[-1]) in [("1", "2"), *_LETTER_PAIRS]
        if are_twins or (" ".join(left) in _USERS.split() and " ".join(right) in _ITEMS.split()):
            pairs.append((index, index + 1))
    return pairs


def names_two_ends(row: list[str]) -> bool:
    return bool(named(row, "source", exactly=False) and named(row, "target", exactly=False))
