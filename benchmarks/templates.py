"""Refresh real Word files and check the results, or time the refresh of a long report.

Usage: python benchmarks/templates.py corpus FOLDER [--every N] [--office N]
       python benchmarks/templates.py speed [--pages N] [--runs N]

Each fault gets a line, and the last line has the figures.
"""

import argparse
import datetime
import io
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from decimal import Decimal
from pathlib import Path

import jsonschema
import office

import unabridged
from unabridged import template
from unabridged.template import anchors, literals
from unabridged.template.inventory import Inventory, Slot
from unabridged.template.opening import open_report
from unabridged.template.refreshing.planning import plan
from unabridged.template.values import load

SCHEMA = Path(__file__).parent.parent / "docs/templates/graph.schema.json"
CHECKS = ("graph", "identical", "strings", "typed", "caught")
PYTHON_DOCX = "import docx, sys; docx.Document(sys.argv[1]).save(sys.argv[2])"
PROSE = (
    "The team kept to the plan that the board had agreed, and customers in every market renewed their contracts "
    "earlier than expected, while the cost of serving them stayed where it had been at the start of the year. "
)


def members(file: Path) -> list[tuple[str, bytes]]:
    with zipfile.ZipFile(file) as archive:
        return [(info.filename, archive.read(info)) for info in archive.infolist()]


def graph_faults(file: Path, validator: jsonschema.protocols.Validator) -> Iterator[str]:
    graph, report = template.infer(file), open_report(file)
    yield from (error.message[:200] for error in validator.iter_errors(graph))
    known = {anchor for _, anchor in anchors.anchored(report)}
    waiting = [graph["root"]]
    while waiting:
        node = waiting.pop()
        waiting += node["children"]
        if anchors.Anchor(**node["anchor"]) not in known:
            yield f"the report has nothing at {node['anchor']['value']}"


def identity_faults(file: Path, out: Path) -> Iterator[str]:
    template.refresh(file, {}, out)
    if members(file) != members(out):
        yield "a refresh with no values changed a part"


def other_digits(slot: Slot) -> str | None:
    """The last digit moves by one, which keeps a day, a month or a quarter possible."""
    if found := re.search(r"(3[01]|[0-9])[^0-9]*$", slot.value):
        digits = "28" if len(found[1]) == 2 else str(int(found[1]) + (1 if found[1] in "01" else -1))
        return slot.value[: found.start()] + digits + slot.value[found.end(1) :]
    return slot.value + "x" if slot.bound else None


def typed(slot: Slot, conventions: literals.Conventions) -> object:
    """Twice the quantity, or a year earlier. A value that has no quantity, such as a range, gets a string."""
    quantity = literals.quantity(slot.value, slot.shape, conventions)
    if quantity is None:
        return other_digits(slot)
    value = quantity * 2 or Decimal(1) if isinstance(quantity, Decimal) else quantity - datetime.timedelta(days=364)
    return float(value) if isinstance(value, Decimal) else {"date": value.isoformat()}


def values_for(file: Path, way: str) -> dict[str, object]:
    slots = Inventory(open_report(file)).slots
    conventions = literals.Conventions.learn((slot.value, slot.shape) for slot in slots)
    firsts = {slot.bound or slot.id: slot for slot in reversed(slots)}.values()
    values = {slot.id: other_digits(slot) if way == "strings" else typed(slot, conventions) for slot in firsts}
    return {id: value for id, value in values.items() if value is not None}


def letters(file: Path) -> str:
    return squeezed(unabridged.extract(file, ocr="off").markdown(all=True))


def squeezed(text: str) -> str:
    return re.sub(r"</?\w+>|[\W_]+", "", text).lower()


def refresh_faults(file: Path, values: dict[str, object], out: Path) -> Iterator[str]:
    template.refresh(file, values, out)
    planned = plan(open_report(file), load(values))
    old, new = ({slot["id"]: slot["value"] for slot in template.slots(one)} for one in (file, out))
    expected = old | planned.texts | {id: value for id, value in values.items() if isinstance(value, str)}
    if list(old) != list(new):
        lost = [(id, old[id], expected[id]) for id in old if id not in new]
        yield f"ids changed: lost {lost[:3]}, gained {[item for item in new.items() if item[0] not in old][:3]}"
    elif wrong := [(id, expected[id], new[id]) for id in old if new[id] != expected[id]]:
        yield f"slots reads back other values: {wrong[:3]}"
    before, after = letters(file), letters(out)
    if lost := [text for id, text in expected.items() if squeezed(text) not in after and squeezed(old[id]) in before]:
        yield f"extract lacks {lost[:3]}"
    for named in (values, None):
        if not (verdict := template.verify(file, out, named)).passed:
            yield f"verify fails {'without' if named is None else 'with'} values: {verdict.differences[0]}"


def with_edited_word(file: Path) -> bytes | None:
    """The file with other letters in the frozen word that is midway through it."""
    report = open_report(file)
    found = Inventory(report)
    taken = {(slot.passage, at) for slot in found.slots for at in range(slot.start, slot.end)}
    words = [
        (passage, word)
        for passage in report.passages
        for word in re.finditer(r"[^\W\d_]{3,}", passage.text)
        if not any((passage, at) in taken for at in range(*word.span()))
    ]
    if not words:
        return None
    passage, word = words[len(words) // 2]
    return report.patched(report.replaced(passage, *word.span(), "altered" + word[0]), {})


def edit_faults(file: Path, refreshed: Path, values: dict[str, object], counts: Counter[str]) -> Iterator[str]:
    if edited := with_edited_word(refreshed):
        counts["edited"] += 1
        if any(template.verify(file, edited, named).passed for named in (values, None)):
            yield "verify passes an edited word"


def check(file: Path, out: Path, validator: jsonschema.protocols.Validator, counts: Counter[str]) -> None:
    strings = values_for(file, "strings")
    counts["slots"] += len(strings)
    checks: dict[str, Callable[[], Iterator[str]]] = {
        "graph": lambda: graph_faults(file, validator),
        "identical": lambda: identity_faults(file, out),
        "typed": lambda: refresh_faults(file, values_for(file, "typed"), out),
        "strings": lambda: refresh_faults(file, strings, out),
        "caught": lambda: edit_faults(file, out, strings, counts),
    }
    for name, run in checks.items():
        try:
            faults = list(run())
        except Exception as error:
            faults = [f"{type(error).__name__}: {str(error)[:300]}"]
        counts[name] += not faults
        for fault in faults:
            print(f"{file.name}: {name}: {fault}", flush=True)


def is_readable(file: Path) -> bool:
    try:
        unabridged.extract(file, ocr="off")
        return unabridged.sniff(file).kind == "docx"
    except unabridged.UnabridgedError:
        return False


def corpus(arguments: argparse.Namespace, folder: Path) -> dict[str, object]:
    schema = json.loads(SCHEMA.read_text())
    validator = jsonschema.validators.validator_for(schema)(schema)
    counts = Counter(dict.fromkeys(("files", "slots", *CHECKS, "edited"), 0))
    changed: dict[Path, Path] = {}
    for number, file in enumerate(filter(is_readable, sorted(arguments.folder.rglob("*.docx"))[:: arguments.every])):
        counts["files"] += 1
        slots, out = counts["slots"], folder / f"{number}.docx"
        try:
            check(file, out, validator, counts)
        except unabridged.UnabridgedError as error:
            print(f"{file.name}: refused: {error}")
        if counts["slots"] > slots and out.exists():
            changed[out] = file
    if arguments.office:
        sample = list(changed)[:: max(1, len(changed) // arguments.office)][: arguments.office]
        opened = office.convert(sample, "pdf", folder / "pdf")
        for out in sample:
            if out not in opened:
                print(f"{changed[out].name}: LibreOffice can't open the result")
        counts.update(sampled=len(sample), opened=len(opened))
    return dict(counts)


def long_report(pages: int) -> bytes:
    """Each page has a heading, some 400 words with twelve figures, and every fifth a table."""
    import docx

    document = docx.Document()
    for page in range(pages):
        name = "".join("bdfgklmnpr"[int(digit)] + "a" for digit in str(page)).title()
        document.add_heading(f"The {name} branch", 2).paragraph_format.page_break_before = True
        for step, subject in enumerate(("revenue", "spending", "profit", "backlog")):
            paragraph = document.add_paragraph(f"{PROSE}In Q2 2026, {name} {subject} came to ")
            paragraph.add_run(f"${page % 90 + step + 1}.4m").bold = True
            paragraph.add_run(f", a change of {page % 40 + step}.5% on the year. {PROSE}")
        if page % 5 == 0:
            rows = [("Product", "Orders", "Sales"), *((item, f"1,{page % 900 + 100}", "$52,300") for item in "XYZ")]
            for row, texts in zip(document.add_table(len(rows), 3).rows, rows, strict=True):
                for cell, text in zip(row.cells, texts, strict=True):
                    cell.text = text
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


def speed(arguments: argparse.Namespace, folder: Path) -> dict[str, object]:
    import docx

    old, new, copy, values = (folder / name for name in ("old.docx", "new.docx", "copy.docx", "values.json"))
    old.write_bytes(long_report(arguments.pages))
    values.write_text(json.dumps(given := values_for(old, arguments.values)))
    command = [sys.executable, "-m", "unabridged", "template", "refresh", "--in", old, "--values", values, "--out", new]
    jobs: dict[str, Callable[[], object]] = {
        "process": lambda: subprocess.run(command, check=True, capture_output=True),
        "peer_process": lambda: subprocess.run([sys.executable, "-c", PYTHON_DOCX, old, copy], check=True),
        "call": lambda: template.refresh(old, values, new),
        "peer_call": lambda: docx.Document(str(old)).save(str(copy)),
        "verify_call": lambda: template.verify(old, new, values),
    }
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(arguments.runs):
        for name, job in jobs.items():
            start = time.perf_counter()
            job()
            times[name].append(time.perf_counter() - start)
    seconds = {name: statistics.median(taken) for name, taken in times.items()}
    ratios = {f"{name}_ratio": seconds[name] / seconds[f"peer_{name}"] for name in ("process", "call")}
    verdict = template.verify(old, new, values)
    figures = {"pages": arguments.pages, "slots": len(given), "changed": len(verdict.changes) * verdict.passed}
    return figures | {name: f"{figure:.3f}" for name, figure in (seconds | ratios).items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    real, timed = commands.add_parser("corpus"), commands.add_parser("speed")
    real.add_argument("folder", type=Path)
    real.add_argument("--every", type=int, default=1, metavar="N", help="take one file in N")
    real.add_argument("--office", type=int, default=0, metavar="N", help="have LibreOffice open N of the results")
    timed.add_argument("--pages", type=int, default=500)
    timed.add_argument("--runs", type=int, default=5)
    timed.add_argument("--values", choices=("strings", "typed"), default="strings")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        figures = {"corpus": corpus, "speed": speed}[arguments.command](arguments, Path(folder))
    print(arguments.command, *(f"{name} {figure}" for name, figure in figures.items()))


if __name__ == "__main__":
    main()
