"""Formats list numbers (1, iv, א, 三), and keeps the counters of multilevel lists.

`_FORMATS` has a function for each numbering style.
"""

import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

#: Past this, a format that repeats a sign (MMM, aaa) is written in digits, so that a label stays short.
_MOST_REPEATS = 30
_PLACEHOLDER = re.compile(r"%([1-9])")

_LATIN = "abcdefghijklmnopqrstuvwxyz"
_RUSSIAN = "абвгдежзиклмнопрстуфхцчшщыэюя"
_CYRILLIC = {
    "(ru)": _RUSSIAN,
    "(bg)": "абвгдежзиклмнопрстуфхцчшщюя",
    "(sr)": "абвгдђежзијклљмнњопрстћуфхцчџш",
}
_HEBREW = "אבגדהוזחטיכלמנסעפצקרשת"
_IDEOGRAPHS = "〇一二三四五六七八九"
_ROMAN = {
    1000: "M", 900: "CM", 500: "D", 400: "CD", 100: "C", 90: "XC", 50: "L", 40: "XL",
    10: "X", 9: "IX", 5: "V", 4: "IV", 1: "I",
}  # fmt: skip
_GEMATRIA = dict(zip([400, 300, 200, *range(100, 0, -10), *range(9, 0, -1)], reversed(_HEBREW), strict=True))
_GREEK = dict(
    zip(
        [*range(900, 0, -100), *range(90, 0, -10), *range(9, 0, -1)],
        [*"ϡωψχφυτσρϟποξνμλκιθηζ", "στ", *"εδγβα"],
        strict=True,
    )
)
_TURKISH, _TURKISH_CAPITALS = "abcçdefgğhıijklmnoöprsştuüvyz", "ABCÇDEFGĞHIİJKLMNOÖPRSŞTUÜVYZ"
_STEMS, _BRANCHES = "甲乙丙丁戊己庚辛壬癸", "子丑寅卯辰巳午未申酉戌亥"
_KOREAN_ONES = ("", "하나", "둘", "셋", "넷", "다섯", "여섯", "일곱", "여덟", "아홉")
_KOREAN_TENS = ("", "열", "스물", "서른", "마흔", "쉰", "예순", "일흔", "여든", "아흔")
#: The formats that are words of one language, whatever that of the text.
_COUNTING_WORDS = {"hindiCounting": "hi", "thaiCounting": "th", "vietnameseCounting": "vi"}
#: The formats that are words in the language of the text.
WORDS = ("cardinalText", "ordinalText", "ordinal")

#: Finds the language of some text, as a tag such as "de-CH". It is empty when the file does not say.
Language = Callable[[], str]


def format_number(number: int, style: str, language: Language = str) -> str:
    """A number in a `style`, which is an ST_NumberFormat (ECMA-376 Part 1, 17.18.59) or an example: "α, β, γ, ...".

    What a style can't express is written in digits, and so are the words of a language that we don't know.
    """
    if style in ("none", "bullet"):
        return ""
    if style == "decimal" or number < 0:
        return str(number)
    if style in WORDS or style in _COUNTING_WORDS:
        from unabridged.readers.families.word.number_words import in_words

        return in_words(number, style, _COUNTING_WORDS.get(style) or language())
    formatter = _FORMATS.get(style) or _by_example(style)
    return (formatter(number) if formatter else "") or str(number)


def is_known_example(example: str) -> bool:
    """Whether we know the format that an example such as "α, β, γ, ..." names."""
    return _by_example(example) is not None


class ListLevel(NamedTuple):
    """How one level of a list is numbered."""

    style: str = "decimal"
    #: The label, in which %1 to %9 stand for the numbers of the levels.
    text: str = ""
    start: int = 1
    #: It starts again after an item at a depth less than this. None means any shallower item, and 0 never.
    restart_after: int | None = None
    #: Whether the label shows every number in digits.
    legal: bool = False


class ListNumber(NamedTuple):
    """The number of one item, with those of the items above it."""

    key: Hashable  # of its list
    levels: Mapping[int, ListLevel]
    numbers: Mapping[int, int]
    depth: int
    language: Language = str

    @property
    def label(self) -> str:
        level = self.levels[self.depth]
        return "" if level.style == "bullet" else self._filled(level.text)

    @property
    def bare(self) -> str:
        """The label without the words around its numbers: "2" for "Chapter 2"."""
        found = re.search(r"%[1-9](?:.*%[1-9])?", self.levels[self.depth].text)
        return self._filled(found[0]) if found else ""

    @property
    def full(self) -> str:
        """The label after those of the levels that it leaves out: "4.2(c)" for "(c)"."""
        text = self.levels[self.depth].text.strip()
        for at in reversed(range(self.depth)):
            if at in self.levels and self.levels[at].style != "bullet" and f"%{at + 1}" not in text:
                text = self.levels[at].text.strip() + text
        return self._filled(text)

    def _filled(self, text: str) -> str:
        return _PLACEHOLDER.sub(self._shown, text).strip()

    def _shown(self, placeholder: re.Match[str]) -> str:
        at = int(placeholder[1]) - 1
        if at > self.depth or at not in self.levels:
            return ""
        style = self.levels[at].style
        is_legal = self.levels[self.depth].legal and style != "decimalZero"
        return format_number(self.numbers[at], "decimal" if is_legal else style, self.language)


class ListCounters:
    """The running numbers of a document's lists. Depths count from 0."""

    def __init__(self) -> None:
        self._numbers: dict[Hashable, dict[int, int]] = {}
        #: Of the latest item that has one.
        self.last: ListNumber | None = None
        #: The key and levels of each list that has a name, in lower case, for LISTNUM fields.
        self.named: dict[str, tuple[Hashable, Mapping[int, ListLevel]]] = {}

    def advance(
        self,
        key: Hashable,
        levels: Mapping[int, ListLevel],
        depth: int,
        start: int | None = None,
        language: Language = str,
    ) -> str:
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
        # The language is found now, since whatever finds it would keep the whole file alive.
        found = language() if any(levels[at].style in WORDS for at in numbers if at in levels) else ""
        self.last = ListNumber(key, levels, numbers.copy(), depth, partial(str, found))
        return self.last.label


@lru_cache(maxsize=64)
def _by_example(example: str) -> Callable[[int], str] | None:
    """The formatter for a style that is named by its first numbers, as in [MS-DOCX] 2.4 and by LibreOffice."""
    first, *others = (number.strip() for number in example.split(","))
    if first.isdecimal() and len(first) <= _MOST_REPEATS:
        digits = _run(chr(ord(first[0]) - int(first[0])), 10)
        return lambda number: _positional(digits, number).rjust(len(first), digits[0])
    if first in ("а", "А") and (alphabet := _CYRILLIC.get(example[-4:])):
        # After the last letter come аа and аб, or аа and бб. Only the first letter is a capital.
        letters = partial(_lettered if "аб" in example.lower() else _repeating, alphabet)
        return letters if first == "а" else lambda number: letters(number).capitalize()
    return _FORMATS.get(_EXAMPLES.get(f"{first} {''.join(others[:1])}") or _EXAMPLES.get(first, ""))


def _additive(signs: Mapping[int, str], number: int) -> str:
    if number > _MOST_REPEATS * max(signs):
        return ""
    text = ""
    for value, sign in signs.items():
        count, number = divmod(number, value)
        text += sign * count
    return text


def _repeating(alphabet: Sequence[str], number: int) -> str:
    """Letters that repeat: after z come aa, bb and cc."""
    rounds, at = divmod(number - 1, len(alphabet))
    return alphabet[at] * (rounds + 1) if rounds < _MOST_REPEATS else ""


def _lettered(alphabet: str, number: int) -> str:
    """Letters that count as digits: after z come aa, ab and ac."""
    text = ""
    while number:
        number, at = divmod(number - 1, len(alphabet))
        text = alphabet[at] + text
    return text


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


def _greek(number: int) -> str:
    return _additive(_GREEK, number) if number < 1000 else ""


def _korean(number: int) -> str:
    """A number in native Korean words, which end at 99."""
    tens, ones = divmod(number, 10)
    return _KOREAN_TENS[tens] + _KOREAN_ONES[ones] if tens < 10 else _FORMATS["koreanCounting"](number)


def _hebrew_letters(number: int) -> str:
    """Hebrew letters in order, with the last letter added for each round of the alphabet."""
    rounds, at = divmod(number - 1, len(_HEBREW))
    return _HEBREW[-1] * rounds + _HEBREW[at] if 0 <= rounds < _MOST_REPEATS else ""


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
    "chicago": partial(_repeating, "*†‡§"),
    "russianLower": partial(_repeating, _RUSSIAN),
    "russianUpper": partial(_repeating, _RUSSIAN.upper()),
    "hebrew1": _hebrew,
    "hebrew2": _hebrew_letters,
    "arabicAlpha": partial(_repeating, "أبتثجحخدذرزسشصضطظعغفقكلمنهوي"),
    "arabicAbjad": partial(_repeating, "أبجدهوزحطيكلمنسعفصقرشتثخذضظغ"),
    # [MS-OI29500] on 17.18.59: in Word each of these two has the letters that the other's name promises.
    "hindiVowels": partial(_repeating, _run("क", 37)),
    "hindiConsonants": partial(_repeating, [*_run("अ", 16), "अं", "अः"]),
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
    "ideographTraditional": partial(_listed, _STEMS),
    "ideographZodiac": partial(_listed, _BRANCHES),
    "ideographZodiacTraditional": lambda number: _cyclic(_STEMS, number) + _cyclic(_BRANCHES, number),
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
    "koreanLegal": _korean,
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
    # The rest have no name in ST_NumberFormat.
    "lowerGreek": _greek,
    "upperGreek": lambda number: _greek(number).upper(),
    "lowerTurkish": partial(_repeating, _TURKISH),
    "upperTurkish": partial(_repeating, _TURKISH_CAPITALS),
    "blackCircle": partial(_listed, _run("❶", 10) + _run("⓫", 10)),
    "chosungCircle": partial(_cyclic, _run("㉠", 14)),
    "ganadaCircle": partial(_cyclic, _run("㉮", 14)),
    "hebrewLettered": partial(_lettered, _HEBREW),
    "abjadLettered": partial(_lettered, "ابجدهوزحطيكلمنسعفصقرشتثخذضظغ"),
}
#: By an example's first two numbers, or else by its first.
_EXAMPLES = {
    "a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman", "*": "chicago",
    "α": "lowerGreek", "Α": "upperGreek", "a ç": "lowerTurkish", "A Ç": "upperTurkish",
    "а": "russianLower", "А": "russianUpper", "א": "hebrew1", "א ב": "hebrewLettered",
    "أ": "arabicAlpha", "ا": "abjadLettered", "क": "hindiVowels", "अ": "hindiConsonants", "ก": "thaiLetters",
    "①": "decimalEnclosedCircle", "⑴": "decimalEnclosedParen", "⒈": "decimalEnclosedFullstop",
    "一": "chineseCountingThousand", "壹": "chineseLegalSimplified", "壹 貳": "ideographLegalTraditional",
    "壱": "japaneseLegal", "㈠": "ideographEnclosedCircle", "甲": "ideographTraditional", "子": "ideographZodiac",
    "ア": "aiueoFullWidth", "ｱ": "aiueo", "イ": "irohaFullWidth", "ｲ": "iroha",
    "ㄱ": "chosung", "가": "ganada", "㉠": "chosungCircle", "㉮": "ganadaCircle",
    "일": "koreanCounting", "하나": "koreanLegal",
}  # fmt: skip
