"""Tables whose columns have types: Parquet files, data frames and arrays."""

from store.engine import Engine
from store.quoting import identifier
from store.readers.table import Table, check_width, from_query


def from_relation(engine: Engine, label: str, relation: str) -> Table | None:
    described = engine.rows(f"describe from {relation}")
    check_width(label, len(described))
    columns = ", ".join(
        f"{_as_text(identifier(name), type_)} as c{index}" for index, (name, type_, *_) in enumerate(described)
    )
    names = [str(name) for name, *_ in described]
    header = None if all(name.isdigit() for name in names) else names
    return from_query(engine, label, f"select {columns} from {relation}", header)


def _as_text(column: str, type_: str) -> str:
    if type_ in ("DOUBLE", "FLOAT"):
        # pandas turns a column of ids into floats as soon as one is missing.
        return f"""case when isnan({column}) then null
            when {column} = floor({column}) and abs({column}) < 9e18 then {column}::bigint::varchar
            else {column}::varchar end"""
    if type_ == "INTERVAL":
        return f"epoch({column})::varchar"
    return f"array_to_string({column}, ';')" if type_.endswith("[]") else f"{column}::varchar"
