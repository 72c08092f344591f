"""What can be refreshed in a report, under ids that a refresh leaves alone."""

from unabridged.template.slots.inventory import Slot, Survey, survey
from unabridged.template.slots.tables import Layout

__all__ = ["Layout", "Slot", "Survey", "survey"]
