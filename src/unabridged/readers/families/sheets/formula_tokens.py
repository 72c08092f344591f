"""Decodes a formula from the postfix tokens that xls and xlsb store into the text that xlsx would store.

`formula_text` is the way in. The tokens are those of [MS-XLS] 2.5.198 and [MS-XLSB] 2.5.97.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from unabridged.addresses import column_letters
from unabridged.errors import DamagedError
from unabridged.parsers.biff.fields import BIFF8, BIFF12, Fields
from unabridged.readers.families.sheets.binary import error_text
from unabridged.readers.families.sheets.markup import Position
from unabridged.readers.families.sheets.number_formats import general

T = TypeVar("T")

_PLAIN_NAME = re.compile(r"[^\W\d][\w.]*")
_LIKE_A_CELL = re.compile(r"[A-Z]{1,3}[0-9]+|R[0-9]*(?:C[0-9]*)?|C[0-9]*", re.IGNORECASE)
# [MS-XLSB] 2.5.97.53, PtgRowType
_TABLE_ROWS = {
    0x01: ["#All"], 0x02: ["#Headers"], 0x04: ["#Data"], 0x06: ["#Headers", "#Data"], 0x08: ["#Totals"],
    0x0C: ["#Data", "#Totals"], 0x10: ["#This Row"],
}  # fmt: skip

_BINARY = dict(enumerate(["+", "-", "*", "/", "^", "&", "<", "<=", "=", ">=", ">", "<>", " ", ",", ":"], 0x03))
_UNARY = {0x12: "+{}", 0x13: "-{}", 0x14: "{}%", 0x15: "({})"}
_POINTER = b"\x01"
_CHOOSE, _SUM = 0x04, 0x10
_NAMED_BY_ARGUMENT = 255
_SIZE_BYTES = {2: 1, BIFF12: 4}
#: Excel takes 16,384 bytes of tokens at most. The time to join them grows faster than their number.
_MOST_BYTES = 1 << 16

#: The shared and array formulas of a sheet by their first cell, each with whether it is shared.
Groups = Mapping[Position, tuple[bytes, bool]]

_ROW_MOVES, _COLUMN_MOVES = 0x8000, 0x4000
#: The rows and columns of a sheet, by version.
_SHEET_SIZES = {BIFF8: (65_536, 256), BIFF12: (1_048_576, 16_384)}
_OLD_SIZE = (16_384, 256)
_NAME_PADDING = {2: 5, 3: 8, 4: 8, 5: 12}
_ARRAY_PADDING = {2: 6, BIFF12: 14}
_TABLE_REFERENCE, _INVALID_TABLE = 0x19, 0x1000


class Book(NamedTuple):
    """This workbook or a linked one, with the sheets and defined names that formulas refer to by number."""

    #: As in .xlsx, "[1]" stands for the first linked workbook. It is empty for this workbook and for add-ins.
    prefix: str
    sheets: Sequence[str]
    names: list[str]


class TableNames(NamedTuple):
    """The names of a table and of its columns."""

    name: str
    columns: list[str]


@dataclass
class Scope:
    """What the numbers in a formula's tokens refer to: sheets, names and tables, in this workbook and in others."""

    own: Book
    books: list[Book] = field(default_factory=list)
    #: The ranges of sheets that tokens refer to ([MS-XLS] 2.5.344): a place in `books`, and a first and last sheet.
    ranges: list[tuple[int, int, int]] = field(default_factory=list)
    #: The sheet of each name that belongs to one, by the name's number from 1.
    homes: dict[int, int] = field(default_factory=dict)
    tables: Callable[[], Mapping[int, TableNames]] = dict

    def sheets(self, place: int) -> str:
        book, first, last = _nth(self.ranges, place)
        return _qualifier(_nth(self.books, book), first, last)

    def name(self, place: int, number: int) -> str:
        book = _nth(self.books, _nth(self.ranges, place)[0])
        if book is self.own and number in self.homes:
            return _qualifier(book, self.homes[number], self.homes[number]) + _nth(book.names, number - 1)
        return (f"{book.prefix}!" if book.prefix else "") + _nth(book.names, number - 1)

    def table(self, id: int, rows: int, columns: Sequence[int]) -> str:
        if (table := self.tables().get(id)) is None:
            raise DamagedError("the formula refers to a table that the workbook lacks")
        items = [f"[{item}]" for item in _TABLE_ROWS.get(rows, ())]
        if named := [re.sub(r"[][#']", r"'\g<0>", _nth(table.columns, column)) for column in columns]:
            items.append(":".join(f"[{name}]" for name in named))
        return table.name + (items[0] if len(items) == 1 and len(named) < 2 else f"[{','.join(items)}]")


def _qualifier(book: Book, first: int, last: int) -> str:
    """What stands before a cell on another sheet, such as 'Q1 costs'!"""
    if not (0 <= first < len(book.sheets) and 0 <= last < len(book.sheets)):
        return f"{book.prefix}#REF!"
    names = [book.sheets[at] for at in dict.fromkeys([first, last])]
    text = book.prefix + ":".join(names)
    if all(_PLAIN_NAME.fullmatch(name) and not _LIKE_A_CELL.fullmatch(name) for name in names):
        return f"{text}!"
    return "'" + text.replace("'", "''") + "'!"


def _nth(items: Sequence[T], place: int) -> T:
    if not 0 <= place < len(items):
        raise DamagedError("the formula refers to a sheet or name that the workbook lacks")
    return items[place]


class _Tokens(NamedTuple):
    """A formula that is being decoded."""

    code: Fields
    extra: Fields  # what follows the tokens, such as the values of arrays
    scope: Scope
    at: Position
    shared: bool  # whether its references to other sheets are offsets from the cell


def formula_text(stored: Fields, scope: Scope, at: Position, groups: Groups, shared: bool = False) -> str:
    """The formula with its equals sign, or "" when it can't be told. `stored` starts with the size of its tokens."""
    version = stored.version
    try:
        code = Fields(stored.take(stored.number(_SIZE_BYTES.get(version, 2))), version, stored.codec)
        stored.skip(4 if version == BIFF12 else 0)  # the size of the extra data
        if code.data.startswith(_POINTER):
            row = code.skip(1).number(4 if version == BIFF12 else 2)
            column = stored.number(4) if version == BIFF12 else code.number(1)
            data, shared = groups.get((row + 1, column + 1), (b"", False))
            return formula_text(Fields(data, version, stored.codec), scope, at, {}, shared)
        return "=" + _infix(_Tokens(code, stored, scope, at, shared)) if code.left <= _MOST_BYTES else ""
    except DamagedError:
        return ""


def _infix(tokens: _Tokens) -> str:
    stack: list[str] = []
    while tokens.code.left:
        type = tokens.code.number(1)
        type = type & 0x1F | 0x20 if type >= 0x20 else type  # the two bits above give the class of the value
        if type in _OPERANDS:
            stack.append(_OPERANDS[type](tokens))
        elif type in _BINARY:
            stack.append(_BINARY[type].join(_pop(stack, 2)))
        elif type in _UNARY:
            stack.append(_UNARY[type].format(*_pop(stack, 1)))
        elif type in _OTHERS:
            _OTHERS[type](tokens, stack)
        else:
            raise DamagedError("the formula has a token of no known kind")
    if len(stack) != 1:
        raise DamagedError("the formula does not give one value")
    return stack[0]


def _pop(stack: list[str], count: int) -> list[str]:
    if count > len(stack):
        raise DamagedError("the formula lacks an operand")
    taken = stack[len(stack) - count :]
    del stack[len(stack) - count :]
    return taken


def _call(tokens: _Tokens, stack: list[str], count: int | None = None) -> None:
    number = tokens.code.number(1 if tokens.code.version <= 3 else 2)
    name, _, fixed = (_FUNCTIONS[number] if number < len(_FUNCTIONS) else "-").partition("/")
    if number == _NAMED_BY_ARGUMENT and count:
        name, *arguments = _pop(stack, count)
    elif name != "-" and (count is not None or fixed):
        arguments = _pop(stack, int(fixed) if count is None else count)
    else:
        raise DamagedError("the formula calls a function of no known number")
    stack.append(f"{name}({','.join(arguments)})")


def _counted_call(tokens: _Tokens, stack: list[str]) -> None:
    count = tokens.code.number(1)
    _call(tokens, stack, count if tokens.code.version == BIFF12 else count & 0x7F)


def _attribute(tokens: _Tokens, stack: list[str]) -> None:
    """Applies an attribute token: a jump or white space, which leave no text, or a SUM of one argument."""
    size = 1 if tokens.code.version == 2 else 2
    kind, count = tokens.code.number(1), tokens.code.number(size)
    if kind & _CHOOSE:
        tokens.code.skip(size * (count + 1))
    elif kind & _SUM:
        stack.append(f"SUM({_pop(stack, 1)[0]})")


def _cached_areas(tokens: _Tokens, stack: list[str]) -> None:
    _cached(tokens, stack)
    count_bytes, area_bytes = {BIFF8: (2, 8), BIFF12: (4, 16)}.get(tokens.code.version, (2, 6))
    if tokens.extra.left:
        tokens.extra.skip(area_bytes * tokens.extra.number(count_bytes))


def _cached(tokens: _Tokens, stack: list[str]) -> None:
    tokens.code.skip(4 if tokens.code.version == 2 else 6)


def _subexpression(tokens: _Tokens, stack: list[str]) -> None:
    tokens.code.skip(1 if tokens.code.version == 2 else 2)


_OTHERS: dict[int, Callable[[_Tokens, list[str]], None]] = {
    0x19: _attribute,
    0x21: _call,
    0x22: _counted_call,
    0x26: _cached_areas,
    **dict.fromkeys([0x27, 0x28], _cached),
    **dict.fromkeys([0x29, 0x2E, 0x2F], _subexpression),
}


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _double(fields: Fields) -> str:
    return general(repr(fields.unpack("<d")[0])).upper()


def _blank(fields: Fields) -> str:
    fields.skip(8)
    return _quoted("")


def _truth(code: int) -> str:
    return "TRUE" if code else "FALSE"


def _corners(code: Fields, count: int) -> list[tuple[int, int, int]]:
    """The row, column and flags of each corner of a reference. Before BIFF8 the flags are in the row."""
    if code.version < BIFF8:
        found = code.unpack(f"<{count}H{count}B")
        return [(row, column, row) for row, column in zip(found[:count], found[count:], strict=True)]
    found = code.unpack(f"<{count}{'I' if code.version == BIFF12 else 'H'}{count}H")
    return [(row, column, column) for row, column in zip(found[:count], found[count:], strict=True)]


def _reference(tokens: _Tokens, count: int, offsets: bool = False) -> str:
    """A reference to a cell or an area, in A1 form. An offset wraps round the sheet's edge."""
    height, width = _SHEET_SIZES.get(tokens.code.version, _OLD_SIZE)
    down, right = (tokens.at[0] - 1, tokens.at[1] - 1) if offsets else (0, 0)
    rows, columns = [], []
    for row, column, flags in _corners(tokens.code, count):
        rows.append(f"{(row + down) % height + 1}" if flags & _ROW_MOVES else f"${row % height + 1}")
        moves = bool(flags & _COLUMN_MOVES)
        columns.append("$" * (not moves) + column_letters((column + right * moves) % width + 1))
    if [row.lstrip("$") for row in rows] == ["1", str(height)]:
        return ":".join(columns)
    if [column.lstrip("$") for column in columns] == ["A", column_letters(width)]:
        return ":".join(rows)
    return ":".join(column + row for column, row in zip(columns, rows, strict=True))


def _deleted(tokens: _Tokens, count: int) -> str:
    _corners(tokens.code, count)
    return "#REF!"


def _sheets(tokens: _Tokens) -> str:
    if tokens.code.version >= BIFF8:
        return tokens.scope.sheets(tokens.code.number())
    place, first, last = tokens.code.unpack("<h8xhh")
    return _qualifier(tokens.scope.own, first, last) if place < 0 else tokens.scope.sheets(place - 1)


def _elsewhere(tokens: _Tokens, count: int) -> str:
    return _sheets(tokens) + _reference(tokens, count, tokens.shared)


def _name(tokens: _Tokens) -> str:
    number = tokens.code.number(4 if tokens.code.version >= BIFF8 else 2)
    tokens.code.skip(_NAME_PADDING.get(tokens.code.version, 0))
    return _nth(tokens.scope.own.names, number - 1)


def _outside_name(tokens: _Tokens) -> str:
    if tokens.code.version >= BIFF8:
        return tokens.scope.name(*tokens.code.unpack("<HI"))
    place, number = tokens.code.unpack("<h8xH12x")
    return _nth(tokens.scope.own.names, number - 1) if place < 0 else tokens.scope.name(place - 1, number)


def _table(tokens: _Tokens) -> str:
    if tokens.code.number(1) != _TABLE_REFERENCE or tokens.code.version != BIFF12:
        raise DamagedError("the formula refers to cells by their labels")
    flags, id, *columns = tokens.code.unpack("<2xHIHH")
    return "#REF!" if flags & _INVALID_TABLE else tokens.scope.table(id, flags >> 2 & 0x1F, columns[: flags & 3])


def _array(tokens: _Tokens) -> str:
    extra, version = tokens.extra, tokens.code.version
    tokens.code.skip(_ARRAY_PADDING.get(version, 7))
    if version == BIFF12:
        height, width = extra.unpack("<II")
    else:
        width, height = extra.unpack("<BH")
        width, height = (width + 1, height + 1) if version == BIFF8 else (width or 256, height)
    kinds = _ITEMS_12 if version == BIFF12 else _ITEMS

    def item() -> str:
        if (kind := extra.number(1)) not in kinds:
            raise DamagedError("the formula has a constant of no known kind")
        return kinds[kind](extra)

    return "{" + ";".join(",".join(item() for _ in range(width or 1)) for _ in range(height)) + "}"


_ITEMS: dict[int, Callable[[Fields], str]] = {
    0x00: _blank,
    0x01: _double,
    0x02: lambda extra: _quoted(extra.label()),
    0x04: lambda extra: _truth(extra.take(8)[0]),
    0x10: lambda extra: error_text(extra.take(8)[0]),
}
_ITEMS_12: dict[int, Callable[[Fields], str]] = {
    0x00: _double,
    0x01: lambda extra: _quoted(extra.string(2)),
    0x02: lambda extra: _truth(extra.number(1)),
    0x04: lambda extra: error_text(extra.take(4)[0]),
}

_OPERANDS: dict[int, Callable[[_Tokens], str]] = {
    0x16: lambda tokens: "",  # an argument that is left out
    0x17: lambda tokens: _quoted(tokens.code.string(2 if tokens.code.version == BIFF12 else 1)),
    0x18: _table,
    0x1C: lambda tokens: error_text(tokens.code.number(1)),
    0x1D: lambda tokens: _truth(tokens.code.number(1)),
    0x1E: lambda tokens: str(tokens.code.number()),
    0x1F: lambda tokens: _double(tokens.code),
    0x20: _array,
    0x23: _name,
    0x24: lambda tokens: _reference(tokens, 1),
    0x25: lambda tokens: _reference(tokens, 2),
    0x2A: lambda tokens: _deleted(tokens, 1),
    0x2B: lambda tokens: _deleted(tokens, 2),
    0x2C: lambda tokens: _reference(tokens, 1, offsets=True),
    0x2D: lambda tokens: _reference(tokens, 2, offsets=True),
    0x39: _outside_name,
    0x3A: lambda tokens: _elsewhere(tokens, 1),
    0x3B: lambda tokens: _elsewhere(tokens, 2),
    0x3C: lambda tokens: _sheets(tokens).removesuffix("#REF!") + _deleted(tokens, 1),
    0x3D: lambda tokens: _sheets(tokens).removesuffix("#REF!") + _deleted(tokens, 2),
}


# The built-in functions by number ([MS-XLS] 2.5.198.17, [MS-XLSB] 2.5.97.10).
# After a stroke stands the number of arguments, for a call that does not state it. A dash is an unused number.
_FUNCTIONS = """
    COUNT IF ISNA/1 ISERROR/1 SUM AVERAGE MIN MAX ROW COLUMN NA/0 NPV STDEV DOLLAR FIXED/2 SIN/1 COS/1 TAN/1 ATAN/1
    PI/0 SQRT/1 EXP/1 LN/1 LOG10/1 ABS/1 INT/1 SIGN/1 ROUND/2 LOOKUP INDEX REPT/2 MID/3 LEN/1 VALUE/1 TRUE/0 FALSE/0
    AND OR NOT/1 MOD/2 DCOUNT/3 DSUM/3 DAVERAGE/3 DMIN/3 DMAX/3 DSTDEV/3 VAR DVAR/3 TEXT/2 LINEST/2 TREND/3 LOGEST/2
    GROWTH/3 GOTO/1 HALT RETURN PV FV NPER PMT RATE MIRR/3 IRR RAND/0 MATCH DATE/3 TIME/3 DAY/1 MONTH/1 YEAR/1
    WEEKDAY/1 HOUR/1 MINUTE/1 SECOND/1 NOW/0 AREAS/1 ROWS/1 COLUMNS/1 OFFSET ABSREF/2 RELREF/2 ARGUMENT SEARCH
    TRANSPOSE/1 ERROR STEP/0 TYPE/1 ECHO SET.NAME CALLER/0 DEREF/1 WINDOWS SERIES DOCUMENTS ACTIVE.CELL/0
    SELECTION/0 RESULT ATAN2/2 ASIN/1 ACOS/1 CHOOSE HLOOKUP VLOOKUP LINKS INPUT ISREF/1 GET.FORMULA/1 GET.NAME
    SET.VALUE/2 LOG EXEC CHAR/1 LOWER/1 UPPER/1 PROPER/1 LEFT RIGHT EXACT/2 TRIM/1 REPLACE/4 SUBSTITUTE CODE/1 NAMES
    DIRECTORY FIND CELL ISERR/1 ISTEXT/1 ISNUMBER/1 ISBLANK/1 T/1 N/1 FOPEN FCLOSE/1 FSIZE/1 FREADLN/1 FREAD/2
    FWRITELN/2 FWRITE/2 FPOS DATEVALUE/1 TIMEVALUE/1 SLN/3 SYD/4 DDB GET.DEF REFTEXT TEXTREF INDIRECT REGISTER CALL
    ADD.BAR ADD.MENU ADD.COMMAND ENABLE.COMMAND CHECK.COMMAND RENAME.COMMAND SHOW.BAR DELETE.MENU DELETE.COMMAND
    GET.CHART.ITEM DIALOG.BOX/1 CLEAN/1 MDETERM/1 MINVERSE/1 MMULT/2 FILES IPMT PPMT COUNTA CANCEL.KEY FOR WHILE/1
    BREAK/0 NEXT/0 INITIATE/2 REQUEST/2 POKE/3 EXECUTE/2 TERMINATE/1 RESTART HELP GET.BAR PRODUCT FACT/1 GET.CELL
    GET.WORKSPACE/1 GET.WINDOW GET.DOCUMENT DPRODUCT/3 ISNONTEXT/1 GET.NOTE NOTE STDEVP VARP DSTDEVP/3 DVARP/3
    TRUNC/1 ISLOGICAL/1 DCOUNTA/3 DELETE.BAR/1 UNREGISTER/1 - - USDOLLAR FINDB SEARCHB REPLACEB/4 LEFTB RIGHTB
    MIDB/3 LENB/1 ROUNDUP/2 ROUNDDOWN/2 ASC/1 DBCS/1 RANK - - ADDRESS DAYS360/2 TODAY/0 VDB ELSE/0 ELSE.IF/1
    END.IF/0 FOR.CELL MEDIAN SUMPRODUCT SINH/1 COSH/1 TANH/1 ASINH/1 ACOSH/1 ATANH/1 DGET/3 CREATE.OBJECT VOLATILE
    LAST.ERROR/0 CUSTOM.UNDO CUSTOM.REPEAT FORMULA.CONVERT GET.LINK.INFO TEXT.BOX INFO/1 GROUP/0 GET.OBJECT DB PAUSE
    - - RESUME FREQUENCY/2 ADD.TOOLBAR DELETE.TOOLBAR/1 - RESET.TOOLBAR/1 EVALUATE/1 GET.TOOLBAR GET.TOOL
    SPELLING.CHECK ERROR.TYPE/1 APP.TITLE WINDOW.TITLE SAVE.TOOLBAR ENABLE.TOOL/3 PRESS.TOOL/3 REGISTER.ID
    GET.WORKBOOK AVEDEV BETADIST GAMMALN/1 BETAINV BINOMDIST/4 CHIDIST/2 CHIINV/2 COMBIN/2 CONFIDENCE/3 CRITBINOM/3
    EVEN/1 EXPONDIST/3 FDIST/3 FINV/3 FISHER/1 FISHERINV/1 FLOOR/2 GAMMADIST/4 GAMMAINV/3 CEILING/2 HYPGEOMDIST/4
    LOGNORMDIST/3 LOGINV/3 NEGBINOMDIST/3 NORMDIST/4 NORMSDIST/1 NORMINV/3 NORMSINV/1 STANDARDIZE/3 ODD/1 PERMUT/2
    POISSON/3 TDIST/3 WEIBULL/4 SUMXMY2/2 SUMX2MY2/2 SUMX2PY2/2 CHITEST/2 CORREL/2 COVAR/2 FORECAST/3 FTEST/2
    INTERCEPT/2 PEARSON/2 RSQ/2 STEYX/2 SLOPE/2 TTEST/4 PROB DEVSQ GEOMEAN HARMEAN SUMSQ KURT SKEW ZTEST LARGE/2
    SMALL/2 QUARTILE/2 PERCENTILE/2 PERCENTRANK MODE TRIMMEAN/2 TINV/2 - MOVIE.COMMAND GET.MOVIE CONCATENATE POWER/2
    PIVOT.ADD.DATA GET.PIVOT.TABLE GET.PIVOT.FIELD GET.PIVOT.ITEM RADIANS/1 DEGREES/1 SUBTOTAL SUMIF COUNTIF/2
    COUNTBLANK/1 SCENARIO.GET OPTIONS.LISTS.GET/1 ISPMT/4 DATEDIF/3 DATESTRING/1 NUMBERSTRING/2 ROMAN OPEN.DIALOG
    SAVE.DIALOG VIEW.GET GETPIVOTDATA HYPERLINK PHONETIC/1 AVERAGEA MAXA MINA STDEVPA VARPA STDEVA VARA BAHTTEXT/1
    THAIDAYOFWEEK/1 THAIDIGIT/1 THAIMONTHOFYEAR/1 THAINUMSOUND/1 THAINUMSTRING/1 THAISTRINGLENGTH/1 ISTHAIDIGIT/1
    ROUNDBAHTDOWN/1 ROUNDBAHTUP/1 THAIYEAR/1 RTD CUBEVALUE CUBEMEMBER CUBEMEMBERPROPERTY/3 CUBERANKEDMEMBER HEX2BIN
    HEX2DEC/1 HEX2OCT DEC2BIN DEC2HEX DEC2OCT OCT2BIN OCT2HEX OCT2DEC/1 BIN2DEC/1 BIN2OCT BIN2HEX IMSUB/2 IMDIV/2
    IMPOWER/2 IMABS/1 IMSQRT/1 IMLN/1 IMLOG2/1 IMLOG10/1 IMSIN/1 IMCOS/1 IMEXP/1 IMARGUMENT/1 IMCONJUGATE/1
    IMAGINARY/1 IMREAL/1 COMPLEX IMSUM IMPRODUCT SERIESSUM/4 FACTDOUBLE/1 SQRTPI/1 QUOTIENT/2 DELTA GESTEP ISEVEN/1
    ISODD/1 MROUND/2 ERF ERFC/1 BESSELJ/2 BESSELK/2 BESSELY/2 BESSELI/2 XIRR XNPV/3 PRICEMAT YIELDMAT INTRATE
    RECEIVED DISC PRICEDISC YIELDDISC TBILLEQ/3 TBILLPRICE/3 TBILLYIELD/3 PRICE YIELD DOLLARDE/2 DOLLARFR/2
    NOMINAL/2 EFFECT/2 CUMPRINC/6 CUMIPMT/6 EDATE/2 EOMONTH/2 YEARFRAC COUPDAYBS COUPDAYS COUPDAYSNC COUPNCD COUPNUM
    COUPPCD DURATION MDURATION ODDLPRICE ODDLYIELD ODDFPRICE ODDFYIELD RANDBETWEEN/2 WEEKNUM AMORDEGRC AMORLINC
    CONVERT/3 ACCRINT ACCRINTM WORKDAY NETWORKDAYS GCD MULTINOMIAL LCM FVSCHEDULE/2 CUBEKPIMEMBER CUBESET
    CUBESETCOUNT/1 IFERROR/2 COUNTIFS SUMIFS AVERAGEIF AVERAGEIFS
    """.split()  # noqa: SIM905
