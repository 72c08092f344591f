"""Which of the things that policy sets aside are shown."""

from typing import NamedTuple

from unabridged.coverage.account import BOILERPLATE, DELETION
from unabridged.model import Block, Omission, Role


class View(NamedTuple):
    all: bool = False
    changes: bool = False

    def shows(self, block: Block) -> bool:
        return (self.all or block.role is not Role.BOILERPLATE) and (self.changes or block.role is not Role.DELETED)

    def omits(self, omission: Omission) -> bool:
        return not ((self.all and omission.subject == BOILERPLATE) or (self.changes and omission.subject == DELETION))
