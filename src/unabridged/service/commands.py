"""A command as the service offers it: the options that it takes, and what its worker gives back."""

from argparse import ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec import Struct

from unabridged.coverage.ledger import Status
from unabridged.errors import UsageError

PASSWORD_HEADER = "Unabridged-Password"
JSON, MARKDOWN, JSON_LINES = "application/json", "text/markdown", "application/x-ndjson"

_TRUTH = dict.fromkeys(("", "true", "1", "yes", "on"), True) | dict.fromkeys(("false", "0", "no", "off"), False)
#: No file system takes a longer name.
_NAME_CHARS = 255


class Parameter(NamedTuple):
    """One option of a request."""

    name: str
    meaning: str
    #: Its type in JSON Schema.
    type: str = "string"
    default: object = None
    choices: Sequence[str] = ()
    convert: Callable[[str], Any] = str

    def value(self, text: str) -> object:
        try:
            if self.choices and text not in self.choices:
                raise ValueError(text)
            return _TRUTH[text.lower()] if self.type == "boolean" else self.convert(text)
        except (KeyError, ValueError, ArgumentTypeError) as error:
            wanted = {"boolean": "true or false", "integer": "a whole number"}.get(self.type, " or ".join(self.choices))
            advice = f"Give {wanted}" if wanted else str(error).capitalize()
            raise UsageError(f"the option `{self.name}` can't be {text[:_NAME_CHARS]!r}. {advice}.") from error


class Verdict(Struct):
    """The last value from a worker, after the pieces of the reply's body."""

    media_type: str
    status: Status
    ratio: float
    #: The verdict in words, with any notes.
    line: str
    #: The cursor of the next window.
    next: str | None = None


class Command(NamedTuple):
    """What a route runs."""

    parameters: Mapping[str, Parameter]
    #: Why each of the command line's other options is not offered, as advice.
    refused: Mapping[str, str]
    #: The form's fields that hold files. The first is the document, and the others are optional.
    files: Sequence[str]
    #: In a worker, it takes the options and then the files.
    answer: Callable[..., Iterator[str | Verdict]]

    def options(self, given: Iterable[tuple[str, str]]) -> Namespace:
        """The value of each option. A name may have hyphens, as its flag does."""
        values: dict[str, object] = {}
        for spelt, text in given:
            name = spelt.lstrip("-").replace("-", "_")
            if name in self.refused:
                raise UsageError(f"the option `{spelt}` is refused. {self.refused[name]}")
            if name not in self.parameters:
                known = ", ".join(self.parameters)
                raise UsageError(f"there is no option `{spelt[:_NAME_CHARS]}`. Choose among: {known}.")
            if not text and self.parameters[name].type != "boolean":  # as a form sends a field that is left blank
                continue
            if name in values:
                raise UsageError(f"the option `{spelt}` is given twice. Give it once.")
            values[name] = self.parameters[name].value(text)
        return Namespace(**{name: each.default for name, each in self.parameters.items()} | values)


def bare_name(given: str) -> str:
    """A file's name without any folders (RFC 7578, 4.2)."""
    return given.replace("\\", "/").rpartition("/")[2][-_NAME_CHARS:]
