"""Tables whose columns have types: Parquet files, data frames and arrays."""

from store.engine import Engine
from store.quoting import identifier
from store.readers.table import Table, check_width, from_query

# From here on a float cannot hold every whole number. Such are given with an exponent, which shows that.
_EXACT_BELOW = {"DOUBLE": 2**53, "FLOAT": 2**24}
_INTEGERS = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "UTINYINT", "USMALLINT", "UINTEGER")
_DATES = ("DATE", "TIMESTAMP", "TIMESTAMP WITH TIME ZONE")

Schema = list[tuple[str, str]]


def schema_of(engine: Engine, relation: str) -> Schema:
    described = engine.connection.sql(f"from {relation}")
    return list(zip(described.columns, map(str, described.types), strict=True))


def from_relation(engine: Engine, labels: list[str], relation: str, schema: Schema) -> Table | None:
    check_width(labels[0], len(schema))
    texts = ", ".join(f"{_as_text(identifier(name), type_)} as c{index}" for index, (name, type_) in enumerate(schema))
    names = [name for name, _ in schema]
    header = None if all(name.isdigit() for name in names) else names
    table = from_query(engine, labels[0], f"select {texts} from {relation}", header)
    if table is None:
        return None
    columns = [texts, "file_index"] if len(labels) > 1 else [texts]
    for index, (name, type_) in enumerate(schema):
        if type_ in _INTEGERS:
            table.parsed[index] = "integer"
            columns.append(f"{identifier(name)}::bigint as n{index}")
        elif type_ in _EXACT_BELOW:
            table.declared[index] = "float"
        elif type_.startswith(("VARCHAR", "ENUM")):
            table.declared[index] = "text"
        elif type_ == "UUID":
            table.declared[index] = "uuid"
        elif type_ == "INTERVAL":
            table.units[index] = "s"
        elif type_ in _DATES:
            table.parsed[index] = "date"
            columns.append(f"epoch_us({identifier(name)}) as n{index}")
    table.labels, table.scan = labels, f"select {', '.join(columns)} from {relation}"
    return table


def _as_text(column: str, type_: str) -> str:
    if type_ in _EXACT_BELOW:
        # pandas turns a column of ids into floats as soon as one is missing.
        return f"""case when isnan({column}) then null
            when abs({column}) >= {_EXACT_BELOW[type_]} then printf('%.16e', {column}::double)
            when {column} = floor({column}) then {column}::bigint::varchar
            else {column}::varchar end"""
    if type_.endswith("]"):
        return f"to_json({column})::varchar"
    if type_.startswith("DECIMAL"):
        return f"regexp_replace({column}::varchar, '\\.0+$', '')"
    if type_ == "BLOB":
        return f"coalesce(try(decode({column})), {column}::varchar)"
    if type_ == "INTERVAL":
        return f"epoch({column})::varchar"
    return f"{column}::varchar"
