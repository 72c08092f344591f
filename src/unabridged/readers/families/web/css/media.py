"""Media queries, answered for a desktop screen in light mode (Media Queries 4)."""

import operator
import re
from functools import lru_cache
from itertools import pairwise

from unabridged.readers.families.web.css.values import HEIGHT, WIDTH, pixels

_SIZES = {"width": WIDTH, "height": HEIGHT, "device-width": WIDTH, "device-height": HEIGHT, "device-pixel-ratio": 1}
_FEATURES = {
    "orientation": "landscape", "hover": "hover", "any-hover": "hover", "pointer": "fine", "any-pointer": "fine",
    "prefers-color-scheme": "light", "prefers-reduced-motion": "no-preference", "forced-colors": "none",
}  # fmt: skip
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
_TERM = re.compile(r"\(([^()]*+)\)|([\w-]++)")
_SIGN = re.compile(r"([<>]=?|=)")


@lru_cache(maxsize=256)
def applies(queries: str) -> bool:
    return not queries.strip() or any(map(_holds, queries.lower().split(",")))


def _holds(query: str) -> bool:
    terms = _TERM.findall(query)
    words = {word for _, word in terms if word}
    answers = [_feature(feature) for feature, word in terms if not word]
    is_screen = words <= {"all", "screen", "and", "or", "not", "only"}
    return (is_screen and (any(answers) if "or" in words else all(answers))) != ("not" in words)


def _feature(feature: str) -> bool:
    name, colon, value = (part.strip() for part in feature.replace("-webkit-", "").partition(":"))
    if name in _FEATURES:
        return value == _FEATURES[name] if colon else _FEATURES[name] not in ("none", "no-preference")
    if not colon:  # a range, such as "400px <= width < 700px"
        parts = [part.strip() for part in _SIGN.split(name)]
    elif name.startswith(("min-", "max-")):
        parts = [name[4:], ">=" if name.startswith("min-") else "<=", value]
    else:
        parts = [name, "=", value]
    sizes = [_SIZES.get(part) or pixels(part) for part in parts[::2]]
    return len(sizes) > 1 and all(
        left is not None and right is not None and _COMPARISONS[sign](left, right)
        for (left, right), sign in zip(pairwise(sizes), parts[1::2], strict=True)
    )
