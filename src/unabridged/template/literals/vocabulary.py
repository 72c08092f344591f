"""The word lists of the detector: currencies, scales, units, references, months, and words for a rise or a fall."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

SPACES = " \u00a0\u2009\u202f"
SPACE = f"[{SPACES}]"
#: Letters of the scripts that put spaces between words. Chinese or Thai text may touch a number.
LETTER = "[A-Za-z_À-ÖØ-öø-ӿ]"
WORD_END = rf"(?!{LETTER}|[0-9])"
WORD_START = rf"(?<!{LETTER})(?<![0-9])"

SYMBOL = "(?:(?:US|AU|CA|NZ|HK|SG|MX|NT|CN|JP|[ACRS])?[$¥]|[£¢฿\u20a0-\u20c0])"
SCALE_LETTERS = {"k": 3, "m": 6, "mm": 6, "cr": 7, "b": 9, "t": 12}

_RISES = """rise rises rose risen rising up higher increase increases increased increasing grow grows grew grown growing
    growth gain gains gained climb climbs climbed climbing jump jumped surge surged soared
    expanded above ahead exceeded ▲ ↑ stieg stiegen gestiegen anstieg wachstum höher hausse augmenté croissance
    aumento aumentó subió crecimiento crescita steeg stijging"""
_FALLS = """fall falls fell fallen falling down lower decrease decreases decreased decreasing decline declines declined
    declining drop drops dropped dropping shrank shrunk slipped dipped slid slumped plunged reduced reduction
    contracted below behind ▼ ↓ sank sanken gesunken fiel rückgang niedriger baisse diminué recul
    caída cayó bajó descenso calo daalde daling"""
#: Phrases in which such a word says nothing of a movement are matched first, and so passed over.
_DIRECTION_WORD = re.compile(
    r"\b(?:up to|(?:set|sets|make|makes|made|sign|signed|follow|break|breaks|broken|write|written)[ -](?:up|down)"
    r"|(?:see|shown|listed|described|table|chart|figure) (?:above|below))\b|\w+(?:-\w+)*|[▲▼↑↓]",
    re.IGNORECASE,
)
_TOKEN = re.compile(r"\w+|[▲▼↑↓]")


def words(text: str) -> list[str]:
    """Split a list at its spaces. An underscore stands for a space inside an entry."""
    return [word.replace("_", " ") for word in text.split()]


def one_of(choices: Iterable[str]) -> str:
    """A pattern for any choice, the longest first. Branching on the first character keeps a long list quick."""
    ordered = sorted(set(choices), key=lambda choice: (choice[0], -len(choice), choice))
    branches = (
        f"{re.escape(first)}(?:{'|'.join(re.escape(choice[1:]) for choice in group)})"
        for first, group in groupby(ordered, key=lambda choice: choice[0])
    )
    return "(?:" + "|".join(branches).replace("\\ ", SPACE) + ")"


#: ISO 4217, without the codes that are also common words (ALL, TOP, CUP).
CODES = words("""
    USD EUR GBP JPY CHF CAD AUD NZD CNY RMB HKD SGD INR KRW SEK NOK DKK ISK PLN CZK HUF RON BGN RSD RUB UAH TRY
    BRL MXN ARS CLP COP ZAR NGN KES GHS EGP MAD AED SAR QAR KWD BHD OMR ILS THB IDR MYR PHP VND TWD PKR BDT LKR
    TEUR kr zł Kč""")
CURRENCY_BEFORE = [*CODES, "Rs", "Rs.", "kr.", "Fr."]
CURRENCY_AFTER = [*CODES, *words("dollar dollars euro euros Euro Euros yen yuan rupees francs Franken cents pence Ft")]

#: Powers of ten.
SCALE_WORDS = {
    word: power
    for power, listed in {
        3: "thousand Tsd. Tsd Tausend mila duizend",
        5: "lakh lakhs",
        6: "million millions mn mln Mio. Mio Millionen millón millones milione milioni milhão milhões miljoen",
        7: "crore crores",
        9: """billion billions bn bln Mrd. Mrd Md Mds mld Milliarde Milliarden milliard milliards miliardo miliardi
            miljard mil_millones bilhão bilhões""",
        12: "trillion tn trn Billionen",
    }.items()
    for word in words(listed.lower())
}
PERCENTS = {
    word: power
    for power, listed in {
        -2: """% ％ percent per_cent pct pp p.p. ppt ppts percentage_point percentage_points prozent prozentpunkte
            pour_cent por_ciento per_cento por_cento procent""",
        -3: "‰",
        -4: "bp bps basis_point basis_points basispunkte",
    }.items()
    for word in words(listed)
}
UNITS = words("""
    mg g kg t kt Mt Gt lb lbs oz ton tons tonne tonnes Tonnen grams kilograms tCO2e tCO₂e ktCO2e MtCO2e tCO2
    nm µm μm mm cm m km ft yd mi inch inches feet mile miles metre metres meter meters kilometres kilometers
    m2 m² m3 m³ km2 km² cm² cm³ ha hectares acres sq_ft sq_m sq_km sqm sqft square_feet square_metres square_meters
    ml mL l L hl litre litres liter liters gal gallons bbl barrels boe
    W kW MW GW TW Wh kWh MWh GWh TWh kJ MJ GJ TJ kcal V kV mA mAh Hz kHz MHz GHz hp dB Pa kPa MPa psi ppm rpm
    kB KB MB GB TB PB KiB MiB GiB TiB kbps Mbps Gbps px mph km/h m/s °C °F ° ℃ ℉ x × FTE FTEs pts points
    ms sec second seconds min mins minute minutes h hr hrs hour hours day days week weeks month months year years""")

#: A plain number after one of these points at something.
REFERENCES = frozenset(
    word + plural
    for word in words("""
        section subsection clause subclause paragraph article chapter page slide figure table chart exhibit appendix
        annex schedule note footnote endnote item step part rule regulation equation volume version revision release
        phase stage tier level scope heading question option room suite floor box row
        column line issue form listing edition
        abschnitt absatz artikel kapitel seite abbildung tabelle anlage anhang ziffer chapitre tableau annexe
        sección artículo capítulo página figura tabla anexo articolo capitolo pagina tabella hoofdstuk tabel
        fig para pg vol ver rev v build iso iec ifrs ias asc rfc din ieee isbn issn doi ref tel fax ext""")
    for plural in ("", "s")
) | {"appendices", "annexes"}
#: The same, but only with a full stop.
SHORT_REFERENCES = frozenset(words("no nos nr p pp s art sec sect ch cl eq abs abb tab kap"))

#: For each language, the months in full and in short.
MONTHS = {
    language: (words(full), words(short))
    for language, (full, short) in {
        "en": (
            "January February March April May June July August September October November December",
            "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec",
        ),
        "de": (
            "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
            "Jan Feb Mär Apr Mai Jun Jul Aug Sep Okt Nov Dez",
        ),
        "fr": (
            "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
            "janv févr mars avr mai juin juil août sept oct nov déc",
        ),
        "es": (
            "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
            "ene feb mar abr may jun jul ago sep oct nov dic",
        ),
        "it": (
            "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
            "gen feb mar apr mag giu lug ago set ott nov dic",
        ),
        "pt": (
            "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
            "jan fev mar abr mai jun jul ago set out nov dez",
        ),
        "nl": (
            "januari februari maart april mei juni juli augustus september oktober november december",
            "jan feb mrt apr mei jun jul aug sep okt nov dec",
        ),
    }.items()
}
MONTH_NUMBERS = {
    name.lower(): number for lists in MONTHS.values() for names in lists for number, name in enumerate(names, 1)
}
#: First to fourth.
ORDINALS = [
    words(listed)
    for listed in (
        "first second third fourth",
        "erste zweite dritte vierte",
        "ersten zweiten dritten vierten",
        "erstes zweites drittes viertes",
        "premier deuxième troisième quatrième",
        "primer segundo tercer cuarto",
        "primo secondo terzo quarto",
        "eerste tweede derde vierde",
    )
]


def ordinal_suffix(number: int) -> str:
    return "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")


def in_case_of(old: str, new: str) -> str:
    return new.upper() if old.isupper() else new.capitalize() if old[:1].isupper() else new.lower()


_SIGNS = dict.fromkeys(words(_RISES), 1) | dict.fromkeys(words(_FALLS), -1)


class Direction(NamedTuple):
    """A word such as "rose" or "fell", at `text[start:end]`."""

    start: int
    end: int
    sign: int  # 1 for a rise, -1 for a fall


def direction_words(text: str) -> list[Direction]:
    if not any(map(_has_direction_word, text.split())):
        return []
    return [
        Direction(*word.span(), sign)
        for word in _DIRECTION_WORD.finditer(text)
        if (sign := _SIGNS.get(word[0].lower()))
    ]


@lru_cache(maxsize=16384)
def _has_direction_word(word: str) -> bool:
    """Whether a text without white space holds a word for a rise or a fall, whatever stands around it."""
    return any(token.lower() in _SIGNS for token in _TOKEN.findall(word))
