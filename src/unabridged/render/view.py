"""Which of the things that policy sets aside are shown."""

from typing import NamedTuple

from unabridged.model import SHOWN_BY_ALL, Block, Omission, OmissionCode, Role


class View(NamedTuple):
    all: bool = False
    changes: bool = False

    def shows(self, block: Block) -> bool:
        return (self.all or block.role not in SHOWN_BY_ALL) and (self.changes or block.role is not Role.DELETED)

    def omits(self, omission: Omission) -> bool:
        if omission.code is OmissionCode.DELETED_TEXT:
            return not self.changes
        return not (self.all and omission.code in (OmissionCode.BOILERPLATE, OmissionCode.OUT_OF_VIEW))
