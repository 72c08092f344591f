"""What a substream's records say of it as a whole: whether it is a chart, and whether it is intact."""

from unabridged.parsers.biff import types
from unabridged.parsers.biff.substream import Substream

CELLS = frozenset({
    types.INTEGER_2, types.NUMBER_2, types.LABEL_2, types.BOOL_ERR_2, types.NUMBER, types.LABEL, types.BOOL_ERR,
    types.RK, types.MUL_RK, types.LABEL_SST, types.RICH_LABEL, *types.FORMULAS,
})  # fmt: skip


def is_chart(records: Substream) -> bool:
    """Whether its cells are a chart's copy of its data. Those of Microsoft Graph precede the chart, and are a sheet."""
    return types.CHART in records and records.starts(types.CHART, *CELLS)[0] == records.places[types.CHART][0]


def fault_of(records: Substream) -> str:
    """Why some of it can't be read, or "". Zeros pass for an empty record of type 0, which in Excel 2 has a body."""
    if max(records.places, default=0) > types.LAST or any(record.start == record.end for record in records.of(0)):
        return "it has bytes that are no record"
    return "" if types.EOF in records else "its records stop before its end"
