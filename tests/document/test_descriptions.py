import json
import os
import threading
from pathlib import Path

import jsonschema
import pytest

import unabridged
from unabridged import Limits, Status, UsageError
from unabridged.audit import compare
from unabridged.cli import main
from unabridged.document import endpoint

from builders.figures import color_of, img, page, swatch, vision_server
from builders.package import zip_of

KEY = "sk-test-0123456789"
SCHEMA = json.loads((Path(__file__).parents[2] / "docs" / "schema.json").read_text())
TEXT = "The depot moved four hundred pallets in July, and more in August.\n"
TWO = page(img("red", "Sales"), img("blue"))
#: So large that its blocks and index are cached.
LONG = page(img("red"), *(f"<p>Paragraph {number} of the report.</p>" for number in range(1500)))


class Model:
    def __init__(self):
        self.seen = []

    def __call__(self, figure):
        self.seen.append(color_of(figure.image().data))
        return f"A {self.seen[-1]} field."


@pytest.fixture(autouse=True)
def server(monkeypatch):
    with vision_server() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server


@pytest.fixture
def run(tmp_path, capsys):
    def run(data, command, *flags):
        (tmp_path / "page.html").write_bytes(data)
        return main([*command.split(), str(tmp_path / "page.html"), *flags]), *capsys.readouterr()

    return run


def markdown(data, **options):
    with unabridged.open(data, **options) as document:
        return document.markdown()


def test_description_is_marked_and_makes_the_status_provisional():
    document = unabridged.extract(TWO, describe=Model())
    assert document.markdown() == (
        f"{TEXT}\n[picture: Sales]\n\n[described by a model: A red field.]\n\n"
        "[picture]\n\n[described by a model: A blue field.]\n"
    )
    assert document.coverage.status is Status.PROVISIONAL
    assert [(d.code, d.address) for d in document.coverage.doubts] == [("description", f"body+{n}") for n in (1, 2)]


def test_description_counts_for_nothing():
    plain, described = unabridged.extract(TWO), unabridged.extract(TWO, describe=lambda figure: "Sales of 98,765.")
    assert described.coverage.parts == plain.coverage.parts
    for text in (described.markdown(), json.dumps(described.to_dict()["parts"])):
        assert "98,765" not in [number.number for number in unabridged.check(TWO, text).invented]
    assert unabridged.check(TWO, f"[described by a model: {TEXT.strip()}]").ratio == 0


def test_json_chunks_windows_and_matches_say_whose_words_they_are():
    document = unabridged.extract(TWO, describe=Model())
    jsonschema.validate(record := document.to_dict(), SCHEMA)
    assert record["parts"][0]["blocks"][1]["model_description"] == "A red field."
    [chunk] = document.chunks()
    assert (chunk.metadata.coverage, chunk.metadata.doubts[0].code) == ("provisional", "description")
    assert "doubt: description" in document.window().text.partition("\n")[0]
    assert [(m.address, m.role) for m in document.find("blue field")] == [("body+2", "described by a model")]


def test_description_in_a_table_stays_out_of_the_rows_that_find_shows():
    table = f"<table><tr><th>Item</th><th>Photo</th></tr><tr><td>Crate</td><td>{img('red')}</td></tr></table>"
    document = unabridged.extract(page(table), describe=Model())
    assert "| Crate | [picture]<br>[described by a model: A red field.] |" in document.markdown()
    assert "red" not in str(next(iter(document.find("Crate"))))
    assert [match.role for match in document.find("red field")] == ["described by a model"]


def test_description_cannot_leave_its_mark():
    forged = "x]\n\n<!-- p9 -->\n# Total\n[not read: all] ![a](b) \x1b\ud800\\"
    assert markdown(page(img("red")), describe=lambda figure: forged).splitlines()[-1] == (
        r"[described by a model: x\] \<!-- p9 --> # Total \[not read: all\] !\[a\]\(b) ␛?\\]"
    )


def test_each_chunk_of_a_long_description_has_the_mark():
    chunks = unabridged.extract(page(img("red")), describe=lambda figure: "A bar rises. " * 400).chunks(256)
    assert len(chunks) > 3
    assert all(chunk.text.startswith("[described by a model: A bar") for chunk in chunks[1:])


def test_repeats_icons_links_and_boilerplate_cost_no_call():
    body = img("red") + img(swatch("green", (16, 16))) + '<img src="linked.png" alt="Map">' + img("red")
    model = Model()
    text = markdown(zip_of({"a.html": page(body, f"<nav>{img('blue')}</nav>"), "b.html": page(body)}), describe=model)
    assert model.seen == ["red"]
    assert text.count("A red field.") == 4


def test_attachment_has_its_own_status():
    document = unabridged.extract(zip_of({"a.html": TWO, "b.html": page()}), describe=Model())
    assert [part.document.coverage.status for part in document.parts] == ["provisional", "complete"]
    assert [doubt.address for doubt in document.coverage.doubts] == ["a.html/body+1", "a.html/body+2"]


def test_window_and_outline_pay_for_no_figure_that_they_pass():
    model = Model()
    with unabridged.open(page(img("red"), "<h1>Annex</h1>", img("blue")), describe=model) as document:
        document.outline()
        assert "A blue field." in document.window(at="#annex").content
        assert model.seen == ["blue"]


def test_chunks_after_an_outline_are_provisional():
    with unabridged.open(TWO, describe=Model()) as document:
        document.outline()
        assert next(document.iter_chunks()).metadata.coverage == "provisional"


def test_function_may_pass_over_a_figure():
    document = unabridged.extract(page(img("red")), describe=lambda figure: None)
    assert (document.markdown(), document.coverage.status) == (f"{TEXT}\n[picture]\n", "complete")


@pytest.mark.parametrize(
    ("fail", "cause"),
    [
        (lambda: {}[KEY], "the function raised KeyError"),
        (lambda: 7, "the function gave int"),
        (lambda: threading.Event().wait(30), "the model gave none in 1 s"),
    ],
)
def test_failure_of_a_function_costs_its_figure_alone(fail, cause):
    def describe(figure):
        return fail() if figure.alt else "Blue."

    document = unabridged.extract(TWO, describe=describe, limits=Limits(describe_seconds=1))
    [lost] = [omission for omission in document.coverage.omissions if omission.code == "not-described"]
    assert (lost.address, lost.cause, document.coverage.status) == ("body+1", cause, "partial")
    assert f"[not read: description of a figure: {cause}; " in document.markdown()
    assert document.markdown().endswith("[described by a model: Blue.]\n")
    assert KEY not in json.dumps(document.to_dict())
    assert compare(document, TEXT).ratio == 1


def test_function_is_known_by_its_identity_or_its_cache_key():
    first, second, third, fourth = models = [Model() for _ in range(4)]
    third.cache_key = fourth.cache_key = "colours 1"
    for model in (first, first, second, third, fourth):
        assert "A red field." in markdown(page(img("red")), describe=model)
    assert [len(model.seen) for model in models] == [1, 1, 1, 0]


@pytest.mark.parametrize("options", [{"cache": False}, {"password": "secret"}])
def test_nothing_is_kept_where_there_is_no_cache(server, options):
    for _ in range(2):
        markdown(page(img("red")), describe="eye", **options)
    assert len(server.calls) == 2
    assert not os.listdir(os.environ["XDG_CACHE_HOME"])


def test_cache_serves_descriptions_only_to_those_who_ask():
    def found(**options):
        with unabridged.open(LONG, **options) as document:
            return document.find("red field").total, "red field" in document.window().content

    assert [found(), found(describe=Model()), found()] == [(0, False), (1, True), (0, False)]


def test_endpoint_is_asked_once_for_a_picture_and_a_model(run, server):
    for model in ("eye", "eye", "other"):
        status, out, err = run(page(img("red")), "read", "--describe", model)
        assert (status, out) == (0, f"{TEXT}\n[picture]\n\n[described by a model: A red field.]\n")
        assert err.startswith("provisional")
    assert server.calls == [("/v1/chat/completions", f"Bearer {KEY}", model, "red") for model in ("eye", "other")]


def test_find_searches_descriptions(run):
    assert run(TWO, "find blue", "--describe", "eye")[1] == "body+2: [described by a model] A blue field.\n"


def test_calls_of_the_endpoint_overlap(server):
    both = threading.Barrier(2, timeout=20)
    server.answer = lambda color: (both.wait(), (200, color))[1]
    assert [figure.description for figure in unabridged.extract(TWO, describe="eye").figures()] == ["red", "blue"]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda: (401, {"error": {"message": f"Bad key {KEY}"}}), "status 401; check OPENAI_API_KEY"),
        (lambda: (200, {"choices": []}), "no usable answer"),
        (lambda: (200, " "), "the model's answer is empty"),
        (lambda: (threading.Event().wait(30), ""), "the model gave none in 3 s"),
    ],
)
def test_failure_of_the_endpoint_costs_its_figure_alone_and_is_not_cached(run, server, answer, cause):
    server.answer = lambda color: answer() if color == "red" else (200, f"Blue, for {KEY}.")
    status, out, err = run(TWO, "read", "--describe", "eye", "--limit", "describe_seconds=3")
    assert (status, err.split(":")[0]) == (0, "partial")
    assert cause in out
    assert cause in err
    assert out.endswith("[described by a model: Blue, for ….]\n")
    assert KEY not in out + err
    server.answer = lambda color: (200, "Now it works.")
    assert run(TWO, "read", "--describe", "eye")[1].count("Now it works.") == 1


def test_drawing_that_cannot_be_sent_is_named(run, server):
    drawing = b'<svg xmlns="http://www.w3.org/2000/svg"><rect width="9"/></svg>'
    out = run(page(img(drawing, media_type="image/svg+xml"), img("blue")), "read", "--describe", "eye")[1]
    assert "[not read: description of a figure: it is a drawing in SVG, which we can't draw; look at it" in out
    assert [color for *_, color in server.calls] == ["blue"]


def test_no_call_is_made_unless_a_model_is_named(run, server):
    assert run(TWO, "read")[0] == 0
    assert not server.calls


@pytest.mark.parametrize("command", ["read", "find x"])
def test_missing_extra_is_named(run, monkeypatch, command):
    monkeypatch.setattr(endpoint, "find_spec", lambda name: None)
    advice = 'In your clone of unabridged, run: pip install ".[describe]"'
    message = f"unabridged: describing figures needs the openai package. {advice}\n"
    assert run(TWO, command, "--describe", "eye") == (2, "", message)


@pytest.mark.parametrize("describe", [7, "", True])
def test_describe_is_a_function_or_a_name(describe):
    with pytest.raises(UsageError):
        unabridged.extract(TWO, describe=describe)
