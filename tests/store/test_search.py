import json
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from unabridged.cli import main
from unabridged.store import Status, Store
from unabridged.store.records import FileRecord

from builders.stores import put


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("Crème BRÛLÉE", "creme brulee"),
        ("Strasse in Lodz", "STRAßE Łódź"),
        ("costs 500₽, ₿2 or 7₨", "500 2 7"),
        ("costs 500 ₽", "500₽"),
        ("№5 weighs 12㎏, done🥳", "5 12 done"),
        (r'{"name": "M\u00fcller"}', "Müller"),
        (r"name=\u6771\u4EAC\ud840\udc0b", "京𠀋"),
        (r'{"text": "pay in\nthirty\tdays"}', '"in thirty days"'),
        (r'{"path": "C:\new\users"}', r"C:\new"),
        ("the ﬁnal ofﬁce", "final office"),
        ("Ελληνικά", "ΕΛΛΗΝΙΚΑ"),
        ("हिन्दी भाषा", "भाषा"),
        ("東京都に住む", "京"),
        ("東京都に住む", "東京"),
        ("使用Python编程", "python 编程"),
        ("ｶﾀｶﾅです", "カナ"),
        ("서울에서 만나요", "서울"),
        ("ภาษาไทยง่าย", "ไทย"),
        ("pay in **thirty** *days*", '"in thirty days"'),
        ("pay in thirty\ndays", "“thirty days”"),
        ("un**believ**able", "unbelievable"),
        ("***W***ord and ~~o~~`ther`", '"word and other"'),
        ("width*height*depth", "height"),
        (r"snake\_case\_name and 2\*3", "snake_case_name 2*3"),
        ("see [the terms](https://example.org/legal) first", '"the terms first" example.org'),
        ("thirty[^1] days", '"thirty days"'),
        ("<!-- FIXME --> [^aeiou]", "fixme aeiou"),
        ("| thirty<br>days |", '"thirty days"'),
        ("H<sub>2</sub>O and claim<sup>3</sup>", "h2o claim"),
        ("Acme™ tiles, 4 m², as claimed¹", '"acme" m2 m² claimed'),
        ("one\u200btwo hy\xadphen", "two hyphen"),
        ("C++ and C#", "c++ AND c#"),
        ("near or not", "NOT OR NEAR("),
        ("e-mail: a@b.org", '-e-mail* "a@b.org ^'),
    ],
)
def test_finds(store, text, query):
    put(store, "/a", text)
    assert store.search(query, every_word=True).total == store.search(query).total == 1


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("days thirty", '"thirty days"'),
        ("thirty", "thirty days"),
        ("thirty", "thirty OR days"),
        ("thirty", "thir*"),
        ("plan C", "C++"),
        ("C++", "C#"),
        ("京東", "東京"),
        ("ガス", "カス"),
        ("किताब", "त"),
        ("a<br>b", "br"),
        ("a * b", "*"),
        ('a " b', '"'),
    ],
)
def test_does_not_find(store, text, query):
    put(store, "/a", text)
    assert store.search(query, every_word=True).total == 0


def test_any_query_is_text(store):
    put(store, "/a", "some text " * 40)

    @given(st.text(st.sampled_from('"*-+^:(){}\\\0\udc80 ') | st.characters()))
    def check(query):
        assert store.search(f"text {query}", every_word=True).total in (0, 1)
        assert store.search(f"text {query}").total in (0, 1)

    check()


def test_the_best_comes_first_and_ties_go_by_path_and_place(store):
    put(store, "/c", "pallets of tin", "pallets of ore")
    put(store, "/b", "pallets of oak")
    put(store, "/d", "pallets and pallets")
    results = store.search("pallets", limit=3)
    assert [(hit.path, hit.address) for hit in results.matches] == [("/d", "p1"), ("/b", "p1"), ("/c", "p1")]
    assert results.total == 4


def test_an_excerpt_shows_where_the_words_lie_together(store):
    put(store, "/a", "Café " + "before " * 99 + "the **café** opens " + "after " * 99)
    assert store.search("cafe opens").matches[0].excerpt == f"…{'before ' * 8}the café opens{' after' * 21}…"


def test_an_excerpt_shows_a_link_only_when_it_matched(store):
    put(store, "/a", "## Terms\n\n| [here](https://example.org) |\n| --- |")
    assert store.search("here").matches[0].excerpt == "Terms | here |"
    assert store.search("example").matches[0].excerpt == "Terms | here | (https://example.org)"


@pytest.fixture
def command(folder, capsys):
    with Store.open(folder, create=True) as store:
        for status in Status.COMPLETE, Status.PROVISIONAL, Status.SHALLOW:
            put(store, f"/{status}", f"pallets {status}", status=status)
        put(store, "/x\x1b[2J\n\udcff", "bell \x07\x9b")
        store.writer.exclude(FileRecord("/yarn.lock", 1200), "a lock file")

    def run(*arguments):
        return main(["store", *arguments, "--store", str(folder)]), *capsys.readouterr()

    return run


def test_search_gives_the_trusted_set_and_counts_the_rest(command, folder):
    listing = shlex.join(["--store", str(folder), "--status", "excluded", "--status", "shallow"])
    note = f"files not searched, or only in part: 1 skipped, 1 shallow. `unabridged store list {listing}` names them.\n"
    trusted = "/complete:p1: pallets complete\n/provisional:p1: [provisional] pallets provisional\n"
    rest = "1 more in shallow files, which --all shows\n"
    assert command("search", "pallets") == (0, trusted, f"{note}2 matches; {rest}")
    assert command("search", "pallets", "--all")[1] == trusted + "/shallow:p1: [shallow] pallets shallow\n"
    assert command("search", "shallow") == (1, "", f"{note}0 matches; {rest}")


def test_search_as_json(command):
    found = json.loads(command("search", "pallets", "--json", "--limit", "1")[1])
    assert (found["total"], found["shallow"]) == (2, 1)
    assert [(hit["path"], hit["address"], hit["status"]) for hit in found["matches"]] == [
        ("/complete", "p1", "complete")
    ]


def test_list_as_a_table_and_as_json(command):
    assert command("list", "--status", "excluded")[1].splitlines() == [
        "status       kind                bytes  fragments  sha256        path",
        "excluded     -                   1,200          0  -             /yarn.lock  (a lock file)",
    ]
    listed = json.loads(command("list", "--json")[1])
    assert [file["status"] for file in listed] == ["complete", "provisional", "shallow", "complete", "excluded"]
    assert listed[3]["path"] == "/x\x1b[2J\n\udcff"
    status, output, told = command("list", "--json", "--tenant", "other")
    assert (status, output) == (0, "[]\n")
    assert told.startswith("the store has no files for tenant other and profile default.")


@pytest.mark.parametrize("arguments", ["list", "list --json", "search bell", "search bell --json"])
def test_no_control_code_reaches_the_terminal(command, arguments):
    output = command(*arguments.split())[1]
    assert "2J" in output
    assert output.replace("\n", "").isprintable()


@pytest.mark.parametrize("arguments", [("search", " "), ("search", "a", "--limit=-1"), ("list", "--tenant", "")])
def test_misuse_is_refused(command, arguments):
    assert command(*arguments)[:2] == (2, "")


def test_an_excerpt_keeps_the_markup_that_changes_its_meaning(store):
    put(store, "/a", "The **rent** is ~~900~~750 for 10<sup>6</sup> m")
    assert store.search("750").matches[0].excerpt == "The rent is ~~900~~750 for 10<sup>6</sup> m"
