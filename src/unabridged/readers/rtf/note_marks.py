"""The marks of footnotes and endnotes, which the document and its sections choose."""

from typing import Any

from unabridged.readers.families.word.note_marks import USUAL_ENDNOTES, USUAL_FOOTNOTES, NoteCounter
from unabridged.readers.rtf.controls import NOTE_SETTINGS


class NoteMarks:
    def __init__(self) -> None:
        self.section = 0
        #: By the prefix of their control words.
        self._settings: dict[str, dict[str, Any]] = {"": {}, "a": {}, "s": {}, "sa": {}}
        self._counters = {"": NoteCounter(), "a": NoteCounter()}

    def take(self, word: str, number: int) -> None:
        """One of `NOTE_WORDS`."""
        if word == "sectd":
            self._settings |= {"s": {}, "sa": {}}
        else:
            prefix = word[: word.index("ftn")]
            name, value = NOTE_SETTINGS[word.removeprefix(prefix)]
            self._settings[prefix][name] = number if value is None else value

    def next_mark(self, is_endnote: bool) -> str:
        prefix, usual = ("a", USUAL_ENDNOTES) if is_endnote else ("", USUAL_FOOTNOTES)
        format = usual._replace(**self._settings[prefix] | self._settings["s" + prefix])
        return self._counters[prefix].next_mark(format, self.section)
