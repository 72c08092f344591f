from pathlib import Path

from manual import interface

PINNED = set(Path(__file__).with_name("interface.txt").read_text(encoding="utf-8").splitlines())


def test_all_that_was_released_is_still_there():
    assert sorted(PINNED - set(interface.lines())) == []


def test_just_what_the_manual_shows_is_pinned():
    assert sorted(set(interface.shown()) ^ PINNED) == []
