"""Mail in mbox files, as a table of posts: each reply is an edge from its author to its parent's author."""

import email.utils
import mailbox
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from email.errors import MessageError
from email.header import decode_header, make_header
from email.message import Message
from email.parser import HeaderParser
from itertools import takewhile

from store.engine import Engine
from store.errors import ReadError
from store.options import ReadOptions
from store.readers.cell_types import mailboxes
from store.readers.table import WHOLE_NAMES, Row, Table, from_query, spooled_query
from store.readers.unpack import Member

_HEADER = ["from", "to", "cc", "date", "message_id", "in_reply_to"]
_AS_REPLIES = {"source": "from", "time": "date", "replies": "message_id,in_reply_to"}
_MESSAGE_ID = re.compile(r"<([^<>]+)>")
# Mailman's archives write `ann at example.org (Ann Oak)`, with the "at" in the list's language.
_DISGUISED_ADDRESS = re.compile(r"^([^\s@]+) \w+ ([^\s@]+\.\w+)(?= \(|$)")


def read(engine: Engine, members: list[Member], options: ReadOptions, _needed: int) -> Iterator[Table]:
    for member in members:
        rows = map(_row, _mails(engine, member))
        table = from_query(engine, member.label, spooled_query(engine, rows, len(_HEADER)), _HEADER)
        if table is None:
            raise ReadError(f"{member.label} holds no mail. In an mbox, a line that starts with 'From ' opens each.")
        table.is_quick = True
        table.implied = _AS_REPLIES | WHOLE_NAMES | ({"split_targets": ","} if options.target else {})
        yield table


def _mails(engine: Engine, member: Member) -> Iterator[Message]:
    """Only their headers, so that bodies and attachments are never parsed."""
    with closing(mailbox.mbox(member.path, create=False)) as box:
        for key in box.iterkeys():
            engine.progress("reading", None)
            lines = takewhile(bytes.strip, box.get_file(key, from_=True))
            mail = HeaderParser().parsestr(b"".join(lines).decode(errors="replace"))
            # A line of a body that starts with "From " also opens a mail, unless the writer has marked it.
            if "from" in mail:
                yield mail


def _row(mail: Message) -> Row:
    senders = _addresses(mail, "from")
    author = _shown(*senders[0]) if len(senders) == 1 else " ".join(mail["from"].split())
    recipients = [", ".join(address for _, address in _addresses(mail, field)) for field in ("to", "cc")]
    # The last of the references is the parent (RFC 5322, section 3.6.4).
    parents = _ids(mail, "in-reply-to") or _ids(mail, "references")
    own = _ids(mail, "message-id")
    return [author, *recipients, _date(mail), "".join(own[:1]), "".join(parents[-1:])]


def _addresses(mail: Message, field: str) -> list[tuple[str, str]]:
    """Each with its display name. No mail system in use tells addresses apart by their case."""
    texts = [_DISGUISED_ADDRESS.sub(r"\1@\2", " ".join(text.split())) for text in mail.get_all(field, [])]
    return [(name, address.lower()) for name, address in mailboxes(*texts)]


def _shown(name: str, address: str) -> str:
    """With the name, since a list may send everyone's mail from one address."""
    with suppress(MessageError, LookupError, UnicodeError):
        name = str(make_header(decode_header(name)))
    name = " ".join(re.sub(r'[<>"\\\0]', " ", name).split())
    return f'"{name}" <{address}>' if name else address


def _ids(mail: Message, field: str) -> list[str]:
    """Some programs fold a line within an id, or leave its brackets out."""
    words = mail.get(field, "").split()
    return _MESSAGE_ID.findall("".join(words)) or (words if len(words) == 1 else [])


def _date(mail: Message) -> str:
    """When it was written, else when it arrived. Empty if neither can be read."""
    arrival = " ".join((mail.get_unixfrom() or "").split()[-5:])
    for text in (mail.get("date", ""), arrival):
        with suppress(ValueError, OverflowError):
            return email.utils.parsedate_to_datetime(text).isoformat()
    return ""
