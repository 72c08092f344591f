"""What the stories of a Word file hold."""

from collections import defaultdict, deque
from dataclasses import dataclass, field

from unabridged.template.model import Aside, Element, Passage, Table
from unabridged.template.word.marks import Mark
from unabridged.template.word.sources import LinkedControl


@dataclass
class Findings:
    passages: list[Passage] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    drawings: list[Element] = field(default_factory=list)
    asides: list[Aside] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    marked_drawings: list[tuple[str, Element]] = field(default_factory=list)
    #: The copies of a passage that are stored for older programs.
    twins: dict[Passage, list[Passage]] = field(default_factory=dict)
    #: Content controls that Word fills from elsewhere.
    linked: list[LinkedControl] = field(default_factory=list)

    def pair(self, first: int, hidden: "Findings", holder: Element) -> None:
        """Find the copies of `passages[first:]` among what a branch of `holder` that is not shown holds."""
        waiting: dict[str, deque[Passage]] = defaultdict(deque)
        for passage in self.passages[first:]:
            waiting[passage.text].append(passage)
        for copy in hidden.passages:
            if waiting[copy.text]:
                twins = self.twins.setdefault(waiting[copy.text].popleft(), [])
                twins += [copy, *hidden.twins.get(copy, ())]
            elif copy.text:
                self.asides.append(Aside("copy for older programs", holder.part, copy.text, holder))
        self.asides += [aside._replace(element=holder) for aside in hidden.asides if aside.place == "stray text"]
