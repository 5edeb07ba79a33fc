"""networkx's default edge list: two names, then the attributes as Python prints a dict."""

import re

from store.engine import Engine
from store.quoting import literal
from store.readers import cell_types
from store.readers.table import Table, check_width, from_query

_KEY = r"[{ ]'([^']+)': "
# Text, a list, or a number; perhaps inside a call, as in Timestamp('2020-01-31') or np.int64(3).
_VALUE = r"""(?:[\w.]+\()?(?:'([^']*)'|"([^"]*)"|(\[[^\]]*\])|([^,})]*))"""
_DATETIME = r"datetime\.date(?:time)?\((\d+), (\d+), (\d+)(?:, (\d+), (\d+))?(?:, (\d+))?"
# The separator is a tab, a comma or a semicolon if one stands before the brace, and else a space.
_LINE = r"^([^{]+?)(?:[\t,;]([^{]+)[\t,;]| ([^ ]+) )(\{(?:'.*)?\})\s*$"


def fits(lines: list[str]) -> bool:
    data = [line for line in lines if line.strip() and not line.startswith("#")]
    return cell_types.mostly(data[:20], lambda line: line.rstrip().endswith("}") and re.match(_LINE, line), 1.0)


def read(engine: Engine, label: str, relation: str, top: list[str]) -> Table | None:
    """`relation` has each line as its one column."""
    keys = list(dict.fromkeys(re.findall(_KEY, "".join(top))))
    check_width(label, len(keys))
    parts = f"regexp_extract(c0, {literal(_LINE)}, ['source', 'target', 'spaced_target', 'attributes'])"
    attributes = rf"regexp_replace(line.attributes, {literal(_DATETIME)}, 'date(''\1-\2-\3 \4:\5:\6''', 'g')"
    attributes = f"regexp_replace({attributes}, ' ?:+''([,)])', '''\\1', 'g')"
    # Twice, because the minutes and the seconds share a colon.
    for _ in range(2):
        attributes = rf"regexp_replace({attributes}, '(\d:)(\d[:''])', '\10\2', 'g')"
    columns = ["if(line.source = '', text, line.source)", "concat(line.target, line.spaced_target)"]
    for key in keys:
        pattern = literal(f"^.*?[{{ ]'{re.escape(key)}': {_VALUE}.*$|^.*$")
        columns.append(rf"regexp_replace(attributes, {pattern}, '\1\2\3\4')")
    query = f"""select {", ".join(f"{column} as c{index}" for index, column in enumerate(columns))} from (
        select *, {attributes} as attributes from (
            select c0 as text, {parts} as line from {relation} where not prefix(c0, '#')))"""
    return from_query(engine, label, query, ["source", "target", *keys])
