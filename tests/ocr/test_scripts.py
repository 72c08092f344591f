"""Spaces in the scripts that have none between their words."""

import sys

import pytest

import unabridged

from builders.scans import picture, printed, scanned, stand_in

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for tesseract is a shell script")


@pytest.mark.parametrize(
    ("pieces", "plain", "wanted"),
    [
        ("租户 每 月 支付 4000 元 ， 并 且", "租户每月支付4000元， 并且", "租户每月支付4000元，并且"),
        ("こ の Open Source を ご 覧", "この Open Source をご 覧", "この Open Source をご覧"),
        ("ต ้ อ ง ชํา ร ะ ค ่ า เช ่ า ทุก", "ต้องชําระ ค่าเช่า ทุก", "ต้องชำระ ค่าเช่า ทุก"),
        ("임 차 인 은 매 월 창 고", "임차인은 매월 창고", "임차인은 매월 창고"),
    ],
)
def test_words_are_not_split_at_their_letters(pieces, plain, wanted, tmp_path, monkeypatch):
    words = "".join(
        f"<span title='bbox {200 + 60 * at} 380 {250 + 60 * at} 420; x_wconf 90'>{piece}</span>"
        for at, piece in enumerate(pieces.split())
    )
    line = f"<p><span title='bbox 200 380 1300 420'>{words}</span></p>"
    (tmp_path / "output").write_text(f"<html><body><div>{line}\n  </div>\n{plain}\n </body></html>", encoding="utf-8")
    stand_in(tmp_path, monkeypatch, f"cat >/dev/null; cat {tmp_path}/output")
    document = unabridged.extract(scanned(picture(printed("Harbour"))))
    assert document.markdown().endswith(f"\n{wanted}\n")
