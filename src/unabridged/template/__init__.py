"""Refreshes a finished Word or HTML report with new values, and proves that nothing else changed.

`opening` reads a file as a `model.Report`, through `word` or `html`. `inventory` finds its slots with `literals`, and
`graph` describes it. `refreshing` patches in what `values` loads, and `verifying` compares the old file with the new.
`linking` writes the values from the workbook behind a report.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from unabridged.template.graph import infer
    from unabridged.template.inventory.records import slots
    from unabridged.template.linking import link
    from unabridged.template.refreshing import refresh
    from unabridged.template.verifying import verify

#: Imported when first asked for, so that each costs the others nothing at start-up.
_LATE = {
    "infer": "graph",
    "link": "linking",
    "slots": "inventory.records",
    "refresh": "refreshing",
    "verify": "verifying",
}

__all__ = ["infer", "link", "refresh", "slots", "verify"]


def __getattr__(name: str) -> object:
    if name not in _LATE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LATE[name]}"), name)
