"""Follows the fields of a story, which may nest and span paragraphs (ECMA-376 Part 1, 17.16)."""

import re
from dataclasses import dataclass

# Word writes these results anew when it lays out or updates. Those of HYPERLINK, MERGEFIELD or FORMTEXT are kept.
_COMPUTED = re.compile(
    r"""\s*(?:=|(?:
    PAGE|NUMPAGES|SECTION|SECTIONPAGES|PAGEREF|NUMWORDS|NUMCHARS|SEQ|AUTONUM|AUTONUMLGL|AUTONUMOUT|LISTNUM|REVNUM
    |REF|NOTEREF|FTNREF|STYLEREF|TOC|TOA|INDEX|CITATION|BIBLIOGRAPHY|ADDIN
    |DATE|TIME|CREATEDATE|SAVEDATE|PRINTDATE|EDITTIME|FILENAME|FILESIZE|TEMPLATE
    |DOCPROPERTY|DOCVARIABLE|INFO|TITLE|SUBJECT|AUTHOR|KEYWORDS|COMMENTS|LASTSAVEDBY
    )\b)""",
    re.VERBOSE | re.IGNORECASE,
)


@dataclass(slots=True)
class _Field:
    #: Whether it lies in the instruction, or in the computed result, of another.
    in_code: bool
    in_computed: bool
    code: str = ""
    separated: bool = False


class Fields:
    def __init__(self) -> None:
        self._open: list[_Field] = []
        #: What the text at this point is: part of an instruction, or of a computed result.
        self.in_code = self.computed = False

    def begin(self) -> None:
        self.in_code = self.in_code or bool(self._open and not self._open[-1].separated)
        self._open.append(_Field(self.in_code, self.computed))

    def instruct(self, code: str) -> None:
        if self._open and not self._open[-1].separated:
            self._open[-1].code += code

    def separate(self) -> None:
        if self._open:
            field = self._open[-1]
            field.separated = True
            self.computed = field.in_computed or bool(_COMPUTED.match(field.code))

    def end(self) -> None:
        if self._open:
            self.computed = self._open.pop().in_computed
            self.in_code = bool(self._open) and self._open[-1].in_code
