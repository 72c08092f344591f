"""What can be refreshed in a report, under ids that a refresh leaves alone."""

from unabridged.template.surveying.inventory import Slot, Survey, survey
from unabridged.template.surveying.tables import Layout

__all__ = ["Layout", "Slot", "Survey", "survey"]
