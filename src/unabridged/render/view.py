"""The choice of whether to show what policy sets aside, and formulas."""

from typing import NamedTuple

from unabridged.model import SHOWN_BY_ALL, Block, Omission, OmissionCode, Role


class View(NamedTuple):
    """Whether to show boilerplate and text out of view (`all`), deleted text (`changes`), and cells' formulas."""

    all: bool = False
    changes: bool = False
    formulas: bool = False

    def shows(self, block: Block) -> bool:
        return (self.all or block.role not in SHOWN_BY_ALL) and (self.changes or block.role is not Role.DELETED)

    def omits(self, omission: Omission) -> bool:
        """Whether the omission still is one in this view."""
        if omission.code is OmissionCode.DELETED_TEXT:
            return not self.changes
        return not (self.all and omission.code in (OmissionCode.BOILERPLATE, OmissionCode.OUT_OF_VIEW))
