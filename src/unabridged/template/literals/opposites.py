"""The words of direction that a refresh can turn into their opposites, and the article that goes before them."""

import re

#: A rise and a fall in the same tense. A word's first pair gives its usual opposite. All are in the vocabulary's
#: words of direction, which stay out of ids.
PAIRS = [
    (pair.partition("/")[0], pair.partition("/")[2])
    for pair in re.findall(
        r"\S+",
        """rose/fell rise/fall rises/falls risen/fallen rising/falling up/down higher/lower above/below
        increase/decrease increases/decreases increased/decreased increasing/decreasing grew/shrank grown/shrunk
        increase/decline increases/declines increased/declined growing/declining growth/decline grow/decline
        grows/declines increased/reduced increase/reduction climbed/dropped jumped/dropped rise/drop rises/drops
        rising/dropping jump/drop climb/drop climbs/drops climbing/dropping gained/declined climbed/slipped
        climbed/dipped climbed/slid surged/plunged soared/slumped expanded/contracted ▲/▼ ↑/↓
        stieg/sank stiegen/sanken gestiegen/gesunken stieg/fiel anstieg/rückgang höher/niedriger hausse/baisse
        augmenté/diminué subió/bajó aumentó/cayó steeg/daalde stijging/daling""",
    )
]
PAIR_OF = {word: pair for pair in reversed(PAIRS) for word in pair}

#: What is spoken with a vowel first: "increase", 8, 80, 11, 18.5 and 11,000, but not 110.
_VOWEL_FIRST = re.compile(r"[aeio]|up|[^\w\s]?(?:8|1[18](?:,?\d{3})*(?!,?\d))", re.IGNORECASE)


def sign_of(word: str) -> int:
    """1 for a word of a rise, and -1 for one of a fall."""
    return 1 if PAIR_OF[word.lower()][0] == word.lower() else -1


def are_opposites(one: str, other: str) -> bool:
    return (one.lower(), other.lower()) in PAIRS or (other.lower(), one.lower()) in PAIRS


def article_before(text: str, old: str) -> str:
    """The indefinite article for a text, in the case of the `old` one."""
    return old[0] + ("N" if old.isupper() and text.isupper() else "n") * bool(_VOWEL_FIRST.match(text))
