"""Automatic numbers as a person sees them: number formats, and the counters of a multilevel list."""

import re
from collections.abc import Callable, Hashable, Mapping
from functools import partial
from typing import NamedTuple

#: Past this, a format that repeats a sign (MMM, aaa) is written in digits, so that a label stays short.
_MOST_REPEATS = 30
_PLACEHOLDER = re.compile(r"%([1-9])")

_LATIN = "abcdefghijklmnopqrstuvwxyz"
_RUSSIAN = "абвгдежзиклмнопрстуфхцчшщыэюя"
_HEBREW = "אבגדהוזחטיכלמנסעפצקרשת"
_IDEOGRAPHS = "〇一二三四五六七八九"
_ROMAN = {
    1000: "M", 900: "CM", 500: "D", 400: "CD", 100: "C", 90: "XC", 50: "L", 40: "XL",
    10: "X", 9: "IX", 5: "V", 4: "IV", 1: "I",
}  # fmt: skip
_GEMATRIA = dict(zip([400, 300, 200, *range(100, 0, -10), *range(9, 0, -1)], reversed(_HEBREW), strict=True))
_SMALL_WORDS = """
    zero one two three four five six seven eight nine ten
    eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen
    """.split()  # noqa: SIM905
_TENS_WORDS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_ORDINAL_ENDINGS = {
    "one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth", "nine": "ninth",
    "twelve": "twelfth", "y": "ieth",
}  # fmt: skip


def format_number(number: int, style: str) -> str:
    """`style` is an ST_NumberFormat (ECMA-376 Part 1, 17.18.59). What a style can't express is written in digits."""
    if style in ("none", "bullet"):
        return ""
    formatter = _FORMATS.get(style)
    return (formatter(number) if formatter and number >= 0 else "") or str(number)


class Level(NamedTuple):
    """How one level of a list is numbered."""

    style: str = "decimal"
    #: The label, in which %1 to %9 stand for the numbers of the levels.
    text: str = ""
    start: int = 1
    #: It starts again after an item at a depth less than this. None means any shallower item, and 0 never.
    restart_after: int | None = None
    #: Whether the label shows every number in digits.
    legal: bool = False


class ListCounters:
    """The running numbers of a document's lists. Depths count from 0."""

    def __init__(self) -> None:
        self._numbers: dict[Hashable, dict[int, int]] = {}

    def advance(self, key: Hashable, levels: Mapping[int, Level], depth: int, start: int | None = None) -> str:
        """Count an item of the list `key`, as the number `start` if given. Returns its label, empty for a bullet."""
        numbers = self._numbers.setdefault(key, {})
        level = levels[depth]
        numbers[depth] = start if start is not None else numbers.get(depth, level.start - 1) + 1
        for other, definition in levels.items():
            if other < depth:
                # Word takes a level that was skipped as used: after 1.1 with no 1, the next at the top is 2.
                numbers.setdefault(other, definition.start)
            elif other > depth and (definition.restart_after is None or depth < definition.restart_after):
                numbers.pop(other, None)
        if level.style == "bullet":
            return ""

        def shown(placeholder: re.Match[str]) -> str:
            at = int(placeholder[1]) - 1
            if at > depth or at not in levels:
                return ""
            style = levels[at].style
            return format_number(numbers[at], "decimal" if level.legal and style != "decimalZero" else style)

        return _PLACEHOLDER.sub(shown, level.text).strip()


def _additive(signs: Mapping[int, str], number: int) -> str:
    if number > _MOST_REPEATS * max(signs):
        return ""
    text = ""
    for value, sign in signs.items():
        count, number = divmod(number, value)
        text += sign * count
    return text


def _repeating(alphabet: str, number: int) -> str:
    """After z come aa, bb and cc."""
    rounds, at = divmod(number - 1, len(alphabet))
    return alphabet[at] * (rounds + 1) if rounds < _MOST_REPEATS else ""


def _cyclic(alphabet: str, number: int) -> str:
    return alphabet[(number - 1) % len(alphabet)] if number else ""


def _listed(signs: str, number: int) -> str:
    return signs[number - 1 : number] if number else ""


def _positional(digits: str, number: int) -> str:
    return "".join(digits[int(digit)] for digit in str(number))


def _counting(digits: str, units: str, bare: str, zeros: bool, number: int) -> str:
    """East Asian counting. A leading one is not written before the units in `bare`; with `zeros`, a gap is."""
    if not 0 < number < 10 ** (len(units) + 1):
        return _positional(digits, number)
    text, gap = "", False
    for power in range(len(units), -1, -1):
        digit, unit = number // 10**power % 10, units[power - 1] if power else ""
        if digit:
            silent_one = digit == 1 and unit and unit in bare and not (zeros and text)
            text += (digits[0] if gap else "") + ("" if silent_one else digits[digit]) + unit
        gap = zeros and bool(text) and not digit
    return text


def _ordinal(number: int) -> str:
    suffixes = {} if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{number}{suffixes.get(number % 10, 'th')}"


def _words(number: int) -> str:
    if number < len(_SMALL_WORDS):
        return _SMALL_WORDS[number]
    if number < 100:
        return _TENS_WORDS[number // 10 - 2] + (f"-{_SMALL_WORDS[number % 10]}" if number % 10 else "")
    size, name = (100, "hundred") if number < 1000 else (1000, "thousand")
    count, rest = divmod(number, size)
    return f"{_words(count)} {name}" + (f" {_words(rest)}" if rest else "") if count < 1000 else ""


def _ordinal_words(number: int) -> str:
    words = _words(number)
    for ending, ordinal in _ORDINAL_ENDINGS.items():
        if words.endswith(ending):
            return words.removesuffix(ending) + ordinal
    return words and words + "th"


def _hebrew(number: int) -> str:
    # 15 and 16 are written 9+6 and 9+7, so as not to spell a name of God.
    return _additive(_GEMATRIA, number).replace("יה", "טו").replace("יו", "טז")


def _run(first: str, count: int) -> str:
    return "".join(chr(ord(first) + step) for step in range(count))


_FORMATS: dict[str, Callable[[int], str]] = {
    "decimalZero": "{:02}".format,
    "hex": "{:X}".format,
    "numberInDash": "- {} -".format,
    "upperRoman": partial(_additive, _ROMAN),
    "lowerRoman": lambda number: _additive(_ROMAN, number).lower(),
    "upperLetter": partial(_repeating, _LATIN.upper()),
    "lowerLetter": partial(_repeating, _LATIN),
    "ordinal": _ordinal,
    "cardinalText": lambda number: _words(number).capitalize(),
    "ordinalText": lambda number: _ordinal_words(number).capitalize(),
    "chicago": partial(_repeating, "*†‡§"),
    "russianLower": partial(_repeating, _RUSSIAN),
    "russianUpper": partial(_repeating, _RUSSIAN.upper()),
    "hebrew1": _hebrew,
    "hebrew2": partial(_listed, _HEBREW),
    "arabicAlpha": partial(_repeating, "أبتثجحخدذرزسشصضطظعغفقكلمنهوي"),
    "arabicAbjad": partial(_repeating, "أبجدهوزحطيكلمنسعفصقرشتثخذضظغ"),
    "hindiNumbers": partial(_positional, _run("०", 10)),
    "thaiNumbers": partial(_positional, _run("๐", 10)),
    "thaiLetters": partial(_repeating, "กขคงจฉชซฌญฎฏฐฑฒณดตถทธนบปผฝพฟภมยรลวศษสหฬอฮ"),
    "decimalFullWidth": partial(_positional, _run("０", 10)),
    "decimalFullWidth2": partial(_positional, _run("０", 10)),
    "decimalEnclosedCircle": partial(_listed, _run("①", 20)),
    "decimalEnclosedCircleChinese": partial(_listed, _run("①", 10)),
    "decimalEnclosedParen": partial(_listed, _run("⑴", 20)),
    "decimalEnclosedFullstop": partial(_listed, _run("⒈", 20)),
    "ideographEnclosedCircle": partial(_listed, _run("㈠", 10)),
    "ideographTraditional": partial(_listed, "甲乙丙丁戊己庚辛壬癸"),
    "ideographZodiac": partial(_listed, "子丑寅卯辰巳午未申酉戌亥"),
    "ideographDigital": partial(_positional, _IDEOGRAPHS),
    "japaneseDigitalTenThousand": partial(_positional, _IDEOGRAPHS),
    "taiwaneseDigital": partial(_positional, "○" + _IDEOGRAPHS[1:]),
    "koreanDigital": partial(_positional, "영일이삼사오육칠팔구"),
    "koreanDigital2": partial(_positional, "零" + _IDEOGRAPHS[1:]),
    "chineseCounting": partial(_counting, "○" + _IDEOGRAPHS[1:], "十", "十", False),
    "taiwaneseCounting": partial(_counting, "○" + _IDEOGRAPHS[1:], "十", "十", False),
    "chineseCountingThousand": partial(_counting, _IDEOGRAPHS, "十百千万", "十", True),
    "taiwaneseCountingThousand": partial(_counting, "零" + _IDEOGRAPHS[1:], "十百千萬", "十", True),
    "chineseLegalSimplified": partial(_counting, "零壹贰叁肆伍陆柒捌玖", "拾佰仟萬", "", True),
    "ideographLegalTraditional": partial(_counting, "零壹貳參肆伍陸柒捌玖", "拾佰仟萬", "", True),
    "japaneseCounting": partial(_counting, _IDEOGRAPHS, "十百千万", "十百千", False),
    "japaneseLegal": partial(_counting, "〇壱弐参四伍六七八九", "拾百阡萬", "", False),
    "koreanCounting": partial(_counting, "영일이삼사오육칠팔구", "십백천만", "십백천만", False),
    "ganada": partial(_cyclic, "가나다라마바사아자차카타파하"),
    "chosung": partial(_cyclic, "ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ"),
    "aiueo": partial(_cyclic, "ｱｲｳｴｵｶｷｸｹｺｻｼｽｾｿﾀﾁﾂﾃﾄﾅﾆﾇﾈﾉﾊﾋﾌﾍﾎﾏﾐﾑﾒﾓﾔﾕﾖﾗﾘﾙﾚﾛﾜｦﾝ"),
    "iroha": partial(_cyclic, "ｲﾛﾊﾆﾎﾍﾄﾁﾘﾇﾙｦﾜｶﾖﾀﾚｿﾂﾈﾅﾗﾑｳヰﾉｵｸﾔﾏｹﾌｺｴﾃｱｻｷﾕﾒﾐｼヱﾋﾓｾｽﾝ"),
    "aiueoFullWidth": partial(
        _cyclic, "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲン"
    ),
    "irohaFullWidth": partial(
        _cyclic, "イロハニホヘトチリヌルヲワカヨタレソツネナラムウヰノオクヤマケフコエテアサキユメミシヱヒモセスン"
    ),
}
