"""The census of a TNEF file, such as winmail.dat."""

from unabridged.coverage.census import Census
from unabridged.coverage.census.mapi import survey_message
from unabridged.parsers.mapi.tnef import message_of
from unabridged.source import Source


def survey(source: Source) -> Census:
    return survey_message(source.shared(message_of))
