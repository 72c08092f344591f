"""Magic numbers. One that is only letters also needs a field that no prose has, so "MZ" can start a sentence."""

import re
from functools import cache

ZIP = (b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08PK", b"PK00PK\x03\x04")
OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
# Before POSIX, a tar had no magic number: only a name, and then six fields of octal numbers.
TAR = rb".{257}ustar(?:\x00|  \x00)|[^\x00].{98}\x00(?:[ 0-7]{6}[ 0-7\x00][ \x00]){3}[ 0-7\x00]{24}[ 0-7]{6}\x00 "

_TEXT_SIGNATURES = {
    "rtf": rb"(?:\xef\xbb\xbf|\s)*\{\\rtf",
    "postscript": rb"\x04?%!PS(?![A-Za-z])",
}
# Every one of these matches a control code, or bytes that are not UTF-8.
_BINARY_SIGNATURES = {
    "postscript": rb"\xc5\xd0\xd3\xc6",
    "xls": rb"\x09[\x00\x02\x04\x08][\x04\x06\x08\x10]\x00..[\x05\x10\x20\x40\x00][\x00\x01]",  # BIFF without OLE
    "word2": rb"\xdb\xa5[\x2d\x21]\x00|\x9b\xa5\x21\x00",
    "wordperfect": rb"\xffWPC",
    "onenote": rb"\xe4\x52\x5c\x7b\x8c\xd8\xa7\x4d",
    "djvu": rb"AT&TFORM....DJV",
    "mobi": rb".{60}BOOKMOBI\x00",
    "tnef": rb"\x78\x9f\x3e\x22",
    "pst": rb"!BDN....SM",
    "png": rb"\x89PNG\r\n",
    "jpeg": rb"\xff\xd8\xff",
    "tiff": rb"II[*+]\x00|MM\x00[*+]",
    "gif": rb"GIF8[79]a.[\x00-\x1f]",
    "bmp": rb"BM.{4}\x00{4}",
    "webp": rb"RIFF....WEBP",
    "image": rb"\x00...ftyp(?:hei[cxms]|m[is]f1|avi[fs])|\x00\x00\x00\x0c(?:jP  |JXL )|8BPS\x00"
    rb"|\x00\x00\x01\x00[\x01-\x40]\x00|\xd7\xcd\xc6\x9a|\x01\x00\x00\x00.{36} EMF",
    "audio": rb"ID3[\x02-\x04]|\xff[\xfb\xfa\xf3\xf2\xf1\xf9]|fLaC[\x00\x80]|OggS\x00(?!.{24}theora)|MThd\x00"
    rb"|RIFF....WAVE|FORM....AIF[FC]|\x00...ftypM4[AB]",
    "video": rb"\x00...(?:ftyp|moov|mdat)|\x1a\x45\xdf\xa3|RIFF....AVI |FLV\x01|\x00\x00\x01[\xba\xb3]|OggS\x00"
    rb"|\x30\x26\xb2\x75\x8e\x66",
    "access": rb"\x00\x01\x00\x00Standard (?:Jet|ACE) DB",
    "font": rb"(?:OTTO|true|ttcf|\x00\x01\x00\x00)\x00|wOF[F2](?:OTTO|true|\x00)",
    "executable": rb"\x7fELF|MZ.{0,62}\x00|\xfe\xed\xfa[\xce\xcf]|[\xce\xcf]\xfa\xed\xfe|\xca\xfe\xba\xbe|\x00asm",
    "sqlite": rb"SQLite format 3\x00",
    "parquet": rb"PAR1\x15",
    "gzip": rb"\x1f\x8b",
    "bzip2": rb"BZh[1-9](?:1AY&SY|\x17\x72\x45\x38)",
    "xz": rb"\xfd7zXZ\x00",
    "zstd": rb"\x28\xb5\x2f\xfd",
    "7z": rb"7z\xbc\xaf\x27\x1c",
    "rar": rb"Rar!\x1a\x07",
    "cab": rb"MSCF\x00",
    "tar": TAR,
}
_TEXT_BYTES = bytes([9, 10, 12, 13, *range(32, 127)])


def match(head: bytes) -> str | None:
    """The name of the kind whose magic number `head` starts with."""
    for name, pattern in _TEXT_SIGNATURES.items():
        if re.match(pattern, head):
            return name
    if is_clean_text(head):
        return None
    return next((name for name, pattern in _binary_patterns() if pattern.match(head)), None)


def is_clean_text(head: bytes) -> bool:
    """Whether the bytes are UTF-8 without control codes. Their last character may be cut."""
    rest = head.translate(None, _TEXT_BYTES)
    return min(rest, default=128) > 127 and "\ufffd" not in head.decode(errors="replace")[:-1]


@cache
def _binary_patterns() -> list[tuple[str, re.Pattern[bytes]]]:
    return [(name, re.compile(pattern, re.DOTALL)) for name, pattern in _BINARY_SIGNATURES.items()]
