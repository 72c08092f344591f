"""Escapes text, with as few backslashes as will do, so that it is not taken for Markdown, HTML or terminal codes."""

import re

# The patterns that few documents need are strings, since compiling them all would slow every start.

# Tab, line feed and form feed are harmless. A lone surrogate can't be written as UTF-8.
_CONTROL = "[\x00-\x08\x0b\x0d-\x1f\x7f-\x9f\ud800-\udfff]"
_HARMLESS_BYTES = bytes([9, 10, 12, *range(32, 127)])

# What may need care anywhere in a line becomes a byte outside ASCII, and all else a space.
_CARE = bytes(128 if byte < 32 or byte in b"\\`*_~[]<&|$\x7f\xc2\xed" else 32 for byte in range(256))

_INLINE = r"""(?mx)
    \\(?=[!-/:-@\[-`{-~]|\s*$)          # CommonMark 2.4: a backslash escapes punctuation, or the line's end
  | (?<=\])\(                           # 6.3: an inline link. No definition can be made, so other brackets are safe
  | \[(?=\^)                            # a footnote reference
  | <(?=[A-Za-z/!?]|[^\s<>@]{1,64}@)    # 6.5, 6.6: an autolink or a tag
  | &(?=\#?\w{1,32};)                   # 2.5: an entity
  | [*_~`]+
"""
_MAY_BE_MARKUP = re.compile(r"[\\\[\]<&*_~`$]")
# Mathematics, by pandoc's rule: no space inside the dollars, and no digit after the second. So prices are safe.
_MATH = r"\$\$|\$(?!\s)[^$]*+(?<!\s)\$(?!\d)"
_DOLLAR = r"\$(?!\d)"
# Beside other text, whatever could close mathematics, or open it with a letter or a command.
_LOOSE_DOLLAR = r"(?<!\s)\$(?!\d)|\$(?![\d\s])"
_LINE_START = r"""(?x)
    \#{1,6}(?=\s|$) | > | [-+*](?=\s|$) | \|        # a heading, quotation, list item or table row
  | (?::?-[-:|\s]*|=+|\+\+\+|([*_])(?:\s*\1){2,})$  # a rule, underline, delimiter row or front matter
  | ~~~ | \[(?=(?:\\.|[^\]\\])*+(?:\]:|$))          # a fence or a link definition
"""
_MAY_START_BLOCK = frozenset("#>-+*|:=_~[")
_SPACE_THEN_WORD = re.compile(r"[ \t]+\S")
_ORDERED = re.compile(r"\d{1,9}(?=[.)](?:\s|$))", re.ASCII)
_UNSAFE_IN_URL = r"[\x00-\x20\x7f-\x9f()<>\\|`\"]"
_SCRIPT_URL = r"(?i)(?:javascript|vbscript|data):"


def is_ordinary(text: str) -> bool:
    """Whether `text` is one line that needs no escape, leaving aside how it starts."""
    return text.encode("utf-8", "surrogatepass").translate(_CARE).isascii()


def extraordinary(text: str) -> int:
    """How many characters keep `text` from being ordinary."""
    return text.encode("utf-8", "surrogatepass").translate(_CARE).count(128)


def visible(text: str) -> str:
    """The text with each control code as its picture (ESC as ␛), so that none reaches a terminal."""
    if text.isprintable() or (text.isascii() and not text.encode().translate(None, _HARMLESS_BYTES)):
        return text
    return re.sub(_CONTROL, _picture, text)


def one_line(text: str) -> str:
    return visible(" ".join(text.split()))


def inline(text: str, *, alone: bool = True, brackets: bool = False) -> str:
    """Escape text within a line.

    It is not `alone` when markup or other text shares its paragraph or cell. With `brackets`, it stands between
    square brackets of ours.
    """
    if is_ordinary(text):
        return text
    if not _MAY_BE_MARKUP.search(text):
        return visible(text)
    # A delimiter is harmless without a partner, and whatever stands beside this text may be one.
    paired = {c for c in "*_~`" if not alone or text.count(c) > 1}

    def escaped(match: re.Match[str]) -> str:
        found = match[0]
        if found[0] in "*_~`" and (paired.isdisjoint(found) or _is_inert(match, alone)):
            return found
        return "".join("\\" + character for character in found)

    result = re.sub(_INLINE, escaped, text)
    if "$" in text and re.search(_MATH, text):
        result = re.sub(_DOLLAR, r"\\$", result)
    elif "$" in text and not alone:
        result = re.sub(_LOOSE_DOLLAR, r"\\$", result)
    if brackets:
        result = re.sub(r"(\\.)|[\[\]]", lambda match: match[1] or "\\" + match[0], result)
    return visible(result)


def line_start(line: str) -> str:
    """Escape what would open a block, in a line whose inside is already escaped."""
    first = line[:1]
    if first in _MAY_START_BLOCK:
        return "\\" + line if re.match(_LINE_START, line) else line
    if first.isdigit() and (number := _ORDERED.match(line)):
        return f"{number[0]}\\{line[number.end() :]}"
    return line


def comment(text: str) -> str:
    """An HTML comment that its text can't close."""
    return f"<!-- {visible(text).replace('<', '&lt;').replace('>', '&gt;')} -->".replace("\n", " ")


def url(target: str) -> str | None:
    """A link's destination, or None for one that would run script."""
    if re.match(_SCRIPT_URL, re.sub(r"[\x00-\x20]", "", target)):
        return None
    safe = re.sub(_UNSAFE_IN_URL, _percent_encoded, target.strip())
    return visible(re.sub(r"&(?=#?\w+;)", "&amp;", safe))


def path(file: str) -> str:
    """A link's destination for a file, whatever its path holds."""
    from urllib.parse import quote

    return quote(file)


def _is_inert(run: re.Match[str], alone: bool) -> bool:
    """Whether a run of delimiters can't open emphasis (CommonMark 6.2). `alone`: the text's ends are the line's."""
    text, before = run.string, run.string[run.start() - 1 : run.start()]
    if len(set(run[0])) > 1 or "`" in run[0]:
        return False
    spaced_after = bool(_SPACE_THEN_WORD.match(text, run.end())) or (alone and run.end() == len(text))
    if run[0][0] == "_":
        return spaced_after or before.isalnum()
    return spaced_after and (alone or before == " ")


def _percent_encoded(match: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in match[0].encode())


def _picture(match: re.Match[str]) -> str:
    code = ord(match[0])
    if code < 0x20:
        return chr(0x2400 + code)
    return "\u2421" if code == 0x7F else f"\\u{code:04x}"
