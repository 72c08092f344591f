"""The codecs of the code pages and font character sets that legacy Windows formats name by number."""

import codecs
from functools import cache

# Those that Python does not know as "cp" and the number.
_NAMED = {
    1200: "utf-16-le", 1201: "utf-16-be", 10000: "mac-roman", 10001: "shift_jis", 10002: "big5", 10003: "euc-kr",
    10004: "mac-arabic", 10006: "mac-greek", 10007: "mac-cyrillic", 10008: "gb2312", 10029: "mac-latin2",
    10079: "mac-iceland", 10081: "mac-turkish", 20127: "cp1252", 20866: "koi8-r", 21866: "koi8-u", 20932: "euc-jp",
    32768: "mac-roman", 32769: "cp1252", 50220: "iso2022-jp", 50221: "iso2022-jp-ext", 50222: "iso2022-jp-ext",
    50225: "iso2022-kr", 51932: "euc-jp", 51949: "euc-kr", 52936: "hz", 54936: "gb18030", 65000: "utf-7",
    **{28590 + part: f"iso8859-{part}" for part in (2, 3, 4, 5, 6, 7, 8, 9, 13, 15)}, 28591: "cp1252",
}  # fmt: skip

#: By a font's character set ([MS-WMF] 2.1.1.5, and RTF's fcharset). 1 (default) and 2 (symbol) have no code page.
CHARSET_PAGES = {
    0: 1252, 77: 10000, 78: 10001, 79: 10003, 80: 10008, 81: 10002, 84: 10004, 85: 10006, 86: 10081, 88: 10029,
    89: 10007, 128: 932, 129: 949, 130: 1361, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258, 177: 1255,
    178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250, 254: 437, 255: 850,
}  # fmt: skip


@cache
def codec_of(code_page: int) -> str | None:
    try:
        return codecs.lookup(_NAMED.get(code_page, f"cp{code_page}")).name
    except LookupError:
        return None
