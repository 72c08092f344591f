"""Numbers in the words of a language, by the spelling rules of Unicode's CLDR."""

from functools import cache

from unicode_rbnf.engine import RbnfEngine, RbnfError

#: Word spells out no larger number.
_LARGEST = 999_999
_CARDINALS = ("spellout-numbering",)
_ORDINALS = ("spellout-ordinal-reale", "spellout-ordinal-masculine", "spellout-ordinal", "spellout-ordinal-common")
_ALIASES = {"nb": "no", "iw": "he", "in": "id"}
_WITH_FULL_STOP = "bs cs da de et eu fi fo hr hu is lb lv nn no pl sk sl sr tr".split()  # noqa: SIM905
#: What follows an ordinal's digits, unless `_ordinal` knows an exception.
_ENDINGS = {
    **dict.fromkeys(_WITH_FULL_STOP, "."),
    **dict.fromkeys(("es", "gl", "it", "pt"), "º"),
    "ca": "è", "el": "ο", "en": "th", "fr": "e", "nl": "e", "ru": "-й", "sv": ":e", "uk": "-й",
}  # fmt: skip
_BY_LAST_DIGIT = {"en": {1: "st", 2: "nd", 3: "rd"}, "sv": {1: ":a", 2: ":a"}}
_BY_NUMBER = {"fr": {1: "er"}, "ca": {1: "r", 2: "n", 3: "r", 4: "t"}}


def in_words(number: int, style: str, language: str) -> str:
    """A number in one of the formats that are words. It is in digits when we don't know the language's.

    With no language the words are English, as in Word.
    """
    code, _, region = (language or "en").lower().replace("_", "-").partition("-")
    code = _ALIASES.get(code, code)
    if style == "ordinal":
        return _ordinal(number, code)
    is_ordinal = style == "ordinalText"
    words = _spelled(number, code, region, _ORDINALS if is_ordinal else _CARDINALS)
    if not words:
        return _ordinal(number, code) if is_ordinal else str(number)
    if style.endswith("Counting"):
        return words
    return ("İ" if code in ("tr", "az") and words[0] == "i" else words[0].title()) + words[1:]


def _ordinal(number: int, code: str) -> str:
    ending = None if number % 100 // 10 == 1 else _BY_LAST_DIGIT.get(code, {}).get(number % 10)
    return f"{number}{ending or _BY_NUMBER.get(code, {}).get(number) or _ENDINGS.get(code, '')}"


def _spelled(number: int, code: str, region: str, rule_sets: tuple[str, ...]) -> str:
    name = next((name for name in (f"{code}_{region.upper()}", code) if name in _languages()), None)
    # The library has Serbian in Cyrillic letters only.
    if name is None or number > _LARGEST or (code == "sr" and "latn" in region):
        return ""
    engine = _engine(name)
    try:
        rules = next(rules for rules in rule_sets if rules in engine.rulesets)
        return " ".join(engine.format_number(number, ruleset_names=[rules]).text.replace("\u200b", "").split())
    except (StopIteration, RbnfError):
        return ""


_engine = cache(RbnfEngine.for_language)
_languages = cache(RbnfEngine.get_supported_languages)
