"""The census of a chart."""

from unabridged.containers.opc import Package
from unabridged.coverage.tally import Tally, letters


def count_chart(package: Package, part: str) -> Tally:
    return Tally(characters=letters("".join(element.text or "" for element in package.xml(part).iter("{*}t"))))
