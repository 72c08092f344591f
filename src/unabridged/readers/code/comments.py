"""Where the comments and docstrings of source code lie, by Pygments' lexers."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from pygments.lexers import find_lexer_class_for_filename, get_lexer_by_name
from pygments.token import Comment, Operator, Punctuation, String

# Suffixes that Pygments gives to another language, or to none.
_LANGUAGES = {"pl": "perl", "pm": "perl", "r": "r", "fs": "fsharp", "sql": "sql", "svelte": "html", "vue": "html"}
_INTERPRETER = re.compile(r"#!.*?\b(python|perl|ruby|node|php|lua|fish|(?:ba|z|k)?sh)[\d.]*\b")
_NOT_PROSE = (Comment.Preproc, Comment.PreprocFile, Comment.Hashbang)

# Where a docstring is an ordinary string: what stands before it, and what follows it.
_LISP = (
    r"\((?:def(?:un|macro|generic|subst)\s+\S+\s+\((?:[^()]|\([^()]*\))*\)"
    r"|def(?:var|parameter|const\w*|custom)\s+\S+\s+\S+)"
)
_DOCSTRINGS = {
    "python": (r"(?:(?<!\\)\n|\A|\b(?:def|class) .*:)[ \t]*", r"[ \t]*(?:[\n#;]|\Z)"),
    "julia": (r"(?:\n|\A)(?:@doc\s+)?", r"[ \t]*\n\S"),
    "elixir": (r"@(?:module|type)?doc\s+", ""),
    "clojure": (r"(?:\((?:defn-?|defmacro|defmulti|defprotocol|ns)\s+(?:\^\S+\s+)*[^\s()]+|:doc)\s+", ""),
    "common-lisp": (rf"(?:{_LISP}|:documentation)\s+", ""),
    "emacs-lisp": (rf"{_LISP}\s+", ""),
}
_LEAD_CHARACTERS = 200
_LONG_STRING = re.compile(r'(?:~[sS]|raw)?"""(?:[^"\\]++|\\.|"(?!""))*+"""', re.DOTALL)
_NESTING = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}


def language_of(suffix: str, text: str) -> str:
    """The name of a lexer, by the suffix or else the `#!` line; "" when neither tells."""
    if suffix == "m" and not re.search(
        r"(?m)^[ \t]*(?:#\s*(?:import|include)|@interface|@implementation|//|/\*)", text
    ):
        return "octave"
    if suffix in _LANGUAGES:
        return _LANGUAGES[suffix]
    if (lexer := find_lexer_class_for_filename(f"a.{suffix}")) and lexer.aliases and lexer.aliases[0] != "text":
        return lexer.aliases[0]
    found = _INTERPRETER.match(text)
    return {"node": "javascript"}.get(found[1], found[1]) if found else ""


def documentation(text: str, language: str) -> Iterator[tuple[int, int]]:
    """The start and end of each comment and docstring, in order."""
    lead, follower = _DOCSTRINGS.get(language, ("", ""))
    leads, follows = re.compile(rf"{lead}\Z").search, re.compile(follower).match
    depth = done = 0
    for category, group in groupby(_tokens(text, language), lambda token: _category(token[0], language)):
        tokens = list(group)
        start, end = tokens[0][1], min(tokens[-1][2], len(text))
        if end <= done:
            continue
        if category == "prose":
            yield start, end
        elif category == "string":
            if lead and depth <= 0 and leads(text, max(start - _LEAD_CHARACTERS, 0), start):
                whole = _LONG_STRING.match(text, start)  # interpolations part it into several groups
                done = max(end, whole.end() if whole else 0)
                if follows(text, done):
                    yield start, done
        elif language in ("python", "julia"):  # a string among arguments is no statement
            signs = (text[first:last] for type, first, last in tokens if type in Punctuation or type in Operator)
            depth += sum(_NESTING.get(sign, 0) for sign in signs)


def _tokens(text: str, language: str) -> Iterator[tuple[Any, int, int]]:
    """Each token's type, start and end. The offsets that lexers give are wrong inside embedded languages."""
    at = 0
    for _, type, value in get_lexer_by_name(language).get_tokens_unprocessed(text + "\n"):
        if value and (start := text.find(value.removesuffix("\n"), at)) >= 0:
            at = start + len(value)
            yield type, start, at


def _category(type: Any, language: str) -> str:
    if type in Comment:
        return "code" if type in _NOT_PROSE else "prose"
    # Python's lexer takes any long string at the start of a line for a docstring.
    if type in String.Doc and language != "python":
        return "prose"
    return "string" if type in String else "code"
