from unabridged.coverage.ledger import PartCoverage
from unabridged.coverage.output import OutputCounter
from unabridged.coverage.tally import Tally
from unabridged.model import Box, Paragraph


def test_ocr_text_hides_no_hole_in_the_counted_text():
    account = OutputCounter()
    account.add(Paragraph("typed"))
    account.add(Box([Paragraph("recognised", ocr=0.9)], label="Text box", ocr=0.9))
    assert (account.extracted.characters, account.uncounted) == (15, 10)
    assert PartCoverage("p1", Tally(12), account.extracted, [], account.uncounted).unexplained == Tally(7)
