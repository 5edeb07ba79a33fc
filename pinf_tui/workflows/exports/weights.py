"""W for each participant and role."""

from typing import NamedTuple

from pinf_tui.model.exports import ExportRequest
from pinf_tui.workflows.analysis import (
    analyse_network,
    weights_table,
)
from pinf_tui.workflows.exports.kind import Column, ExportKind, Queries, columns_of
from pinf_tui.workflows.exports.shared import CURVE_STAGES
from pinf_tui.workflows.keys import weight_column
from pinf_tui.workflows.session import Session
from store import tables
from store.quoting import literal
from store.records import Network


class Row(NamedTuple):
    network: str
    estimator: str
    role: int
    participant: str
    arrival: int
    w: float


def table(session: Session, request: ExportRequest) -> Queries:
    settings = request.settings
    weights = [weight_column(settings.estimator, role) for role in range(settings.roles)]
    columns, by_role = columns_of(Row), f"1 as role, {weights[0]} as w"
    if settings.roles > 1:
        columns.append(Column("membership", float))
        w = f"unnest([{', '.join(weights)}])"
        by_role = f"""unnest(range(1, {settings.roles + 1})) as role, {w} as w,
            {w} / nullif({" + ".join(weights)}, 0) as membership"""

    def query(network: Network) -> str:
        analysis = analyse_network(session, network, settings, resample=False)
        analysis.curve(settings.estimator)
        session.report_scope(network, analysis.fit.scope)
        rows = tables.with_names(weights_table(session, network, settings), network)
        return f"""select {literal(network.name)} as network, {literal(settings.estimator)} as estimator,
            participant, arrival, {by_role} from {rows}"""

    return Queries(columns, query)


KIND = ExportKind("W for each participant", table, CURVE_STAGES)
