"""Compare the libraries that guess a legacy encoding, on short and long samples whose text is known.

Usage: uv run --with bytesense --with charset-normalizer benchmarks/legacy_encodings.py [--seed N] [-v]

Prose and the names of countries come from the gettext catalogs of a Linux system. The price lists, the lists of people
and the English notes are made here. A guess is right if it gives exactly the text. The row `unabridged` is the whole
product, which first tells UTF-8, damaged or not, from the rest.
"""

import argparse
import gettext
import random
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import bytesense
import chardetng_py
import charset_normalizer

from unabridged.options import Options
from unabridged.parsers.text import decode_whole
from unabridged.source import Source

SAMPLE_BYTES = 1 << 14
LINES = (2, 10, 200)
#: The Windows code page comes first.
CODECS = {
    "de": "cp1252 cp850 mac-roman", "fr": "cp1252 iso8859-15 mac-roman", "es": "cp1252 cp850", "pt": "cp1252",
    "it": "cp1252", "nl": "cp1252", "sv": "cp1252", "da": "cp1252", "fi": "cp1252", "ca": "cp1252",
    "pl": "cp1250 iso8859-2", "cs": "cp1250 iso8859-2", "hu": "cp1250", "hr": "cp1250", "sk": "cp1250",
    "ru": "cp1251 koi8-r cp866", "uk": "cp1251 koi8-u", "bg": "cp1251", "el": "cp1253 iso8859-7", "tr": "cp1254",
    "he": "cp1255", "ar": "cp1256", "lt": "cp1257", "lv": "cp1257", "et": "cp1257", "th": "cp874",
    "ja": "cp932 euc-jp iso2022-jp", "zh_CN": "gbk", "zh_TW": "cp950", "ko": "cp949",
}  # fmt: skip
#: For the libraries that take a list: the codecs of the samples, with the commonest first.
LEGACY_CODECS = list(dict.fromkeys(sorted(" ".join(CODECS.values()).split(), key=lambda name: name != "cp1252")))
PEOPLE = {
    "cp1252": [
        "Zoë Müller,Jürgen Weiß,Björn Köhler,Käthe Schröder",
        "José Núñez,María Peña,Andrés Gómez,Inés Ibáñez",
        "René Lefèvre,Hélène Côté,François Noël,Chloé Benoît",
        "João Gonçalves,Inês Simões,António Araújo,Conceição Sá",
        "Søren Kjær,Åsa Lindström,Bjørn Sæther,Päivi Mäkelä",
        "Seán O’Brien,Siobhán Ní Dhálaigh,Renée Smith,Niccolò D’Angelo",
    ],
    "cp1250": [
        "Łukasz Wójcik,Małgorzata Dąbrowska,Paweł Zieliński,Bożena Król",
        "Jiří Dvořák,Tomáš Černý,Růžena Němcová,Zdeněk Kučera",
        "Szőke Győző,Kovács Éva,Szűcs Gábor,Tóth Ödön",
    ],
    "cp1251": ["Иван Петров,Ольга Смирнова,Юрий Козлов,Анна Волкова"],
    "cp1253": ["Νίκος Παπάς,Ελένη Δήμου,Γιώργος Νικολάου,Μαρία Ιωάννου"],
    "cp1254": ["Ayşe Yılmaz,Çağla Öztürk,İbrahim Şahin,Gül Doğan"],
    "cp1257": ["Jānis Bērziņš,Līga Kalniņa,Mārtiņš Ozoliņš,Anita Krūmiņa"],
    "cp932": ["山田 太郎,佐藤 花子,鈴木 一郎,高橋 美咲"],
    "gbk": ["王伟,李娜,张敏,刘洋"],
    "cp949": ["김민준,이서연,박지훈,최수빈"],
}
PRICES = ("£{}", "-£{}", "£ {}", "€{}", "{} €", "{}\xa0€", "¥{}", "{}°C", "{} m²", "±{}", "{} µg", "{}¢", "{}½")
GOODS = ("Coffee beans", "Printer paper", "Train ticket", "Office chair", "Postage", "Hotel room", "Light bulbs")
NOTES = (
    "We don’t ship on Sundays.", "The “final” draft is attached.", "Open 9–5 on weekdays.", "It costs £12 a month.",
    "© 2019 Harbour Press", "Meet me at the café.", "• Bring a coat", "Wait… there is more.", "The fee is €40.",
    "Acme™ is a trade mark.", "It was late — too late.", "See § 4 of the lease.",
)  # fmt: skip


class Sample(NamedTuple):
    group: str
    name: str
    text: str
    codec: str


def translations(folder: Path, language: str, pattern: str) -> list[str]:
    found: set[str] = set()
    for path in sorted((folder / language / "LC_MESSAGES").glob(pattern))[:12]:
        with path.open("rb") as file, suppress(ValueError, LookupError, OSError):
            found.update(gettext.GNUTranslations(file)._catalog.values())
    return sorted(text for text in found if text.isprintable() and not text.isascii() and "%" not in text)


def is_encodable(text: str, codec: str) -> bool:
    return text.encode(codec, "replace").decode(codec) == text


def export(values: list[str], chance: random.Random) -> str:
    separator = chance.choice(",;\t")
    rows = [(f"2019-03-{chance.randint(10, 28)}", chance.choice(GOODS), value) for value in values]
    return "".join(separator.join(row) + "\n" for row in [("Date", "Item", "Value"), *rows])


def samples(folder: Path, chance: random.Random) -> Iterator[Sample]:
    for language, codecs in CODECS.items():
        sentences = [text for text in translations(folder, language, "[!i]*.mo") if len(text) > 20]
        countries = translations(folder, language, "iso_3166-1.mo")
        for index, codec in enumerate(codecs.split()):
            prose, places = ([text for text in texts if is_encodable(text, codec)] for texts in (sentences, countries))
            for lines in LINES:
                if prose:
                    text = "\n".join(chance.choices(prose, k=lines)) + "\n"
                    yield Sample("not Windows" if index else "prose", language, text, codec)
                if places:
                    text = export(chance.choices(places, k=lines), chance)
                    yield Sample("not Windows" if index else "countries", language, text, codec)
    for lines in LINES:
        for codec, lists in PEOPLE.items():
            for names in lists:
                yield Sample("people", names[:12], export(chance.choices(names.split(","), k=lines), chance), codec)
        for price in PRICES:
            values = [price.format(chance.randint(100, 99999) / 100) for _ in range(lines)]
            yield Sample("signs", price, export(values, chance), "cp1252")
        for note in NOTES:
            text = "".join(f"Please order more {chance.choice(GOODS).lower()}.\n" for _ in range(lines)) + note + "\n"
            yield Sample("English", note, text, "cp1252")


def by_chardetng(data: bytes, tld: bytes | None = None) -> str:
    return chardetng_py.detect(data, tld=tld).replace("windows-874", "cp874").replace("Shift_JIS", "cp932")


def by_normalizer(data: bytes, codecs: list[str] | None = None) -> str | None:
    best = charset_normalizer.from_bytes(data, cp_isolation=codecs).best()
    return best and best.encoding


def decoding(guess: Callable[[bytes], str | None]) -> Callable[[bytes], str]:
    return lambda data: data.decode(guess(data[:SAMPLE_BYTES]) or "ascii", "replace")


CANDIDATES: dict[str, Callable[[bytes], str]] = {
    "chardetng-py": decoding(by_chardetng),
    "chardetng-py, tld=uk": decoding(lambda data: by_chardetng(data, b"uk")),
    "charset-normalizer": decoding(by_normalizer),
    "charset-normalizer, cp_isolation": decoding(lambda data: by_normalizer(data, LEGACY_CODECS)),
    "bytesense": decoding(lambda data: bytesense.from_bytes(data).encoding),
    "bytesense, cp_isolation": decoding(lambda data: bytesense.from_bytes(data, cp_isolation=LEGACY_CODECS).encoding),
    "unabridged": lambda data: decode_whole(Source.open(data, Options())).text,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--locales", type=Path, default=Path("/usr/share/locale"))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("-v", "--verbose", action="store_true", help="list the wrong guesses")
    arguments = parser.parse_args()
    cases = list(samples(arguments.locales, random.Random(arguments.seed)))
    groups = Counter(case.group for case in cases)
    print("| |", *(f"{group} ({count}) |" for group, count in groups.items()), f"all ({len(cases)}) | CPU s |")
    print("|---" * (len(groups) + 3) + "|")
    for name, read in CANDIDATES.items():
        start = time.process_time()
        wrong = [case for case in cases if read(case.text.encode(case.codec)) != case.text]
        seconds, right = time.process_time() - start, groups - Counter(case.group for case in wrong)
        print(f"| {name} |", *(f"{right[group]} |" for group in groups), f"{right.total()} | {seconds:.1f} |")
        for case in wrong if arguments.verbose else ():
            print(f"    {case.group}: {case.name} in {case.codec}, {len(case.text)} characters")


if __name__ == "__main__":
    main()
