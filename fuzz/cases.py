"""The inputs, each made from its seed and number alone, and what is done with one."""

from functools import cache
from pathlib import Path
from random import Random

from damage import damaged

import unabridged

from builders import samples, scans

SAMPLES = Path(__file__).parents[1] / "samples"
#: How an exception that no reader foresaw shows, once the last guard has made a gap or a refusal of it.
UNFORESEEN = "something that it can't handle"

_USES = [
    lambda document: document.to_dict(),
    lambda document: document.window(max_chars=300),
    lambda document: str(document.outline()),
    lambda document: document.chunks(64),
    lambda document: document.find("the"),
    lambda document: document.markdown(all=True, changes=True),
]


@cache
def seeds() -> list[tuple[str, bytes]]:
    files = [SAMPLES / "report.docx", SAMPLES / "orders.xlsx", SAMPLES / "quarterly" / "q2.docx"]
    picture = scans.photograph().resize((24, 16))
    return [
        *(samples.sample(kind, 1) for kind in samples.BUILDERS),
        *((file.name, file.read_bytes()) for file in files),
        *((f"picture.{kind}", scans.saved(picture, kind)) for kind in ("png", "tiff")),
    ]


def case(seed: int, number: int) -> tuple[str, bytes]:
    name, data = seeds()[number % len(seeds())]
    return name, damaged(data, Random(f"{seed} {number}"))


def outcome(name: str, data: bytes, number: int) -> str:
    """One of "read", "refused" and "guarded". Any exception that is not ours passes through."""
    try:
        document = unabridged.extract(data, name=name, ocr="off")
        document.markdown()
        causes = [omission.cause for omission in document.coverage.omissions]
        Random(number).choice(_USES)(document)
        result = "read"
    except unabridged.UnabridgedError as error:
        causes, result = [str(error)], "refused"
    if any("MemoryError" in cause for cause in causes):
        raise MemoryError(causes)
    return "guarded" if any(UNFORESEEN in cause for cause in causes) else result
