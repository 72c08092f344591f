"""The language of a text, with its stemmer and the words that a question can do without."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache

import Stemmer

from unabridged.find.folding import letters
from unabridged.retrieval.tokenizer import UNSPACED_LETTERS

#: The articles, pronouns, prepositions, conjunctions and auxiliary verbs of each language that is stemmed.
#: English also has the words with which one asks for an answer.
STOP_WORDS = {
    name: frozenset(words.split())
    for name, words in {
        "english": "a about according also an and answer any are as at be been being between but by calculate can "
        "compute could describe did do does explain for from had has have he her here his how i if in into "
        "is it its like many me much my of on only or our please question s she should so some such tell "
        "than that the their them then there these they this those to using was we were what when where "
        "whether which who whom whose why will with within would you your",
        "german": "als am an auch auf aus bei das dass dem den der des die ein eine einem einen einer eines er es für "
        "haben hat ich im in ist kann mit nach oder sich sie sind über um und viel vom von wann war warum was welche "
        "welcher welches wer werden wie wir wird wo wurde zu zum zur",
        "french": "à au aux avec c ce ces cette combien comment d dans de des du elle en est et il ils je l la le les "
        "nous ont ou où par pour pourquoi qu quand que quel quelle quelles quels qui s sa se ses son sont sur un une",
        "spanish": "a al como cómo con cuál cuáles cuándo cuánto de del dónde el en es esta está este fue ha hay la "
        "las lo los o para por que qué quién se son su sus un una y",
        "italian": "a al alla che chi come con cosa da dal dei del della delle di dove e è gli ha i il in l la le lo "
        "nel nella o per perché qual quale quando quanto si sono su un una",
        "portuguese": "a ao as com como da das de do dos e é em foi na nas no nos o onde os ou para pela pelo por "
        "quais qual quando quanto que quem são se seu sua um uma",
        "dutch": "aan als bij dat de die dit door een en er heeft het hoe hoeveel in is met naar of om op te van voor "
        "waar waarom wanneer was wat welke werd wie worden wordt zijn",
        "swedish": "är att av de den det eller en ett för från har hur i med när och om på som till vad var varför "
        "vem vilka vilken",
        "polish": "a czy dla do gdzie i ile jak jaka jaki jakie jest kiedy kto lub na o od oraz po przez są się to w "
        "z za że",
        "russian": "а был была было в во где для за и из или к как какая какие какой когда кто ли на о об от по "
        "почему при с сколько у что это",
    }.items()
}
#: These are common in lists of names in any language, so they tell none.
_PARTICLES = frozenset(
    {"al", "da", "de", "del", "den", "der", "di", "dos", "du", "el", "la", "las", "le", "los", "van", "von"}
)
#: The letters that tell the language of a text without stop words, if this share of its words has them.
_OWN_LETTERS = {
    "swedish": "å",
    "german": "äöüß",
    "portuguese": "ãõ",
    "spanish": "ñ",
    "french": "éèê",
    "polish": "ąęłśż",
    "russian": "аеиоуыя",
}
_OWN_LETTERS_SHARE = 0.2
#: Words are stemmed without their accents, as people often type them. The stemmers need those of these endings.
_ACCENTED_ENDINGS = {
    "french": ["ée", "ées", "ité", "ités", "ère", "ères", "èrent", "èrement"],
    "spanish": ["ción", "sión", "ía", "ías", "ían"],
    "italian": ["ità"],
    "portuguese": ["ção", "ções", "ência", "ências", "ável", "ível"],
    "polish": ["ów", "ść", "ści", "ać", "ić", "ył", "yła", "yły", "ał", "ała", "ały", "ło", "ący", "ąca", "ące"],
}
#: A Latin word may stand between Chinese ones with no space.
_WORD = re.compile(rf"[^\W\d_{UNSPACED_LETTERS}]+")
#: Letters and digits are words apart, so that FY2024 finds 2024.
_BESIDE_A_DIGIT = re.compile(r"(?<=\d)(?=[^\W\d])|(?<=[^\W\d])(?=\d)")
#: 1,200 is one word, the same as 1200.
_THOUSANDS = re.compile(r",(?<=\d,)(?=\d{3}(?!\d))")


def language_of(texts: Iterable[str]) -> str:
    """The language whose stop words are the most frequent. With none, it is told by its letters, or is English."""
    counts = Counter(word for text in texts for word in _WORD.findall(text.lower()) if len(word) > 1)
    frequencies = {name: sum(counts[word] for word in words - _PARTICLES) for name, words in STOP_WORDS.items()}
    for name, own in () if any(frequencies.values()) else _OWN_LETTERS.items():
        if sum(not set(own).isdisjoint(word) for word in counts) > _OWN_LETTERS_SHARE * len(counts):
            return name
    return max(frequencies, key=frequencies.__getitem__)


def stop_words_of(question: str) -> frozenset[str]:
    """Those of a question's language. One word does not tell the language: "war" is a German stop word."""
    words = STOP_WORDS[language_of([question])]
    return words if len(words.intersection(_WORD.findall(question.lower()))) > 1 else frozenset()


def normalized(text: str) -> str:
    """A text as it is before its words are stemmed."""
    text = unicodedata.normalize("NFC", text.replace("\xad", "")).lower()
    return _BESIDE_A_DIGIT.sub(" ", _THOUSANDS.sub("", text))


def stemmer_of(language: str) -> Callable[[str], str]:
    """A function that replaces each word of a text with its stem. Only one thread may call it."""
    stemmer = Stemmer.Stemmer(language)
    endings = {letters(ending): ending for ending in _ACCENTED_ENDINGS.get(language, ())}

    @cache
    def stem(word: str) -> str:
        if (plain := letters(word)).isascii():
            ending = max(filter(plain.endswith, endings), key=len, default="")
            word = plain.removesuffix(ending) + endings.get(ending, "")
        return str(stemmer.stemWord(word))

    return lambda text: _WORD.sub(lambda word: stem(word[0]), normalized(text))
