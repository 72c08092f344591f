import re
import time

import pytest

from builders.clients import over_stdio


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    root = tmp_path_factory.mktemp("served")
    with over_stdio(root, tmp_path_factory.mktemp("cache"), "--ocr", "off") as tools:
        yield root, tools


def needles(name, count=10):
    return "".join(f"needle {name}{number}\n" for number in range(count))


def cursor_of(reply):
    return re.search(r"cursor=(\S+)", reply)[1]


@pytest.mark.parametrize(
    ("name", "content", "rest", "remark"),
    [
        ("a", None, needles("c")[50:] + needles("d"), ""),
        ("c", None, needles("d"), ""),
        ("c", needles("x", 2), needles("x", 2) + needles("d"), "c.txt has changed, so its matches start again"),
        ("cc", needles("x"), needles("c")[50:] + needles("x") + needles("d"), ""),
        ("aa", needles("x"), needles("c")[50:] + needles("d"), "changed before the cursor, so call again"),
        ("b", needles("x"), needles("c")[50:] + needles("d"), "changed before the cursor, so call again"),
    ],
    ids=["earlier removed", "own removed", "own changed", "later added", "earlier added", "earlier changed"],
)
def test_find_goes_on_where_it_stopped(served, tmp_path, name, content, rest, remark):
    root, tools = served
    (folder := root / tmp_path.name).mkdir()
    for stem in "abcd":
        (folder / f"{stem}.txt").write_text(needles(stem))
    first = tools.text("find", path=folder.name, query="needle")
    time.sleep(0.02)  # past a tick of the file system's clock
    if content:
        (folder / f"{name}.txt").write_text(content)
    else:
        (folder / f"{name}.txt").unlink()
    second = tools.text("find", path=folder.name, query="needle", cursor=cursor_of(first))
    assert "".join(re.findall(r"needle \w+\n", second)) == rest
    assert remark in second if remark else "changed" not in second


def test_a_listing_goes_on_where_it_stopped(served):
    root, tools = served
    names = [f"list/{folder}/{number:03}" for folder in ("a", "a b", "ü") for number in range(70)]
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    first = tools.text("open", path="list")
    (root / names[0]).unlink()
    second = tools.text("open", path="list", cursor=cursor_of(first))
    assert re.findall(r"(list/.*)  \(", first + second) == names
