import io
import zipfile

import pytest

import unabridged
from unabridged.options import Options
from unabridged.parsers import xml
from unabridged.parsers.opc import Package
from unabridged.source import Source

from builders.package import package, zip_of

WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"


def opened(content, links=None, **parts):
    data = package("word/document.xml", WORD, {"word/document.xml": content, **parts}, links)
    return Package(Source.open(data, Options()))


def refusal_of(content, **options):
    with pytest.raises(unabridged.UnabridgedError) as refusal:
        unabridged.extract(package("word/document.xml", WORD, {"word/document.xml": content}), **options)
    return refusal.value


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("prolog", ["", "<?xml version='1.0'?>\n<!-- a > b --><?pi ?>"])
def test_doctype_is_refused_in_any_disguise(prolog, encoding):
    error = refusal_of(f'{prolog}<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>'.encode(encoding))
    assert isinstance(error, unabridged.UnsafeError)
    assert "word/document.xml has a DOCTYPE" in str(error)


def test_text_that_quotes_a_doctype_is_harmless():
    assert opened("<a><![CDATA[<!DOCTYPE html>]]></a>").xml("word/document.xml").text == "<!DOCTYPE html>"


@pytest.mark.parametrize(("declared", "real"), [("UTF-16", "utf-16"), ("UTF-16", "utf-8"), ("windows-1252", "cp1252")])
def test_declared_encoding_is_honoured(declared, real):
    content = f'<?xml version="1.0" encoding="{declared}" standalone="yes"?><a>café</a>'.encode(real)
    assert opened(content).xml("word/document.xml").text == "café"


@pytest.mark.parametrize("declared", ["klingon", "hex", "rot13", "undefined"])
def test_a_declared_encoding_that_is_not_for_text_is_damage(declared):
    with pytest.raises(unabridged.DamagedError, match=f"unknown encoding {declared}"):
        xml.checked_whole(f'<?xml version="1.0" encoding="{declared}"?><a/>'.encode(), "a.xml")


def test_strict_namespaces_are_renamed_in_tags_only():
    strict = "http://purl.oclc.org/ooxml/drawingml/main"
    content = f'<a xmlns="{strict}">' + f'<b xmlns="{strict}">{strict}</b>' * 9000 + "</a>"
    assert {(b.tag, b.text) for b in opened(content).xml("word/document.xml")} == {
        ("{http://schemas.openxmlformats.org/drawingml/2006/main}b", strict)
    }


def test_targets_are_resolved_as_writers_spell_them():
    targets = ["../Word/A.xml", "/word/a.xml", "sub\\b%20c.xml"]
    links = {"word/document.xml": {f"r{n}": ("header", target) for n, target in enumerate(targets)}}
    found = opened("<a/>", links, **{"word/a.xml": "<one/>", "word/sub/b c.xml": "<two/>"})
    assert [found.xml(part).tag for part in found.related("word/document.xml", "header")] == ["one", "one", "two"]


def test_stream_gives_each_child_whole_wherever_chunks_end():
    data = b"<r><body><p>1<body><p>x</p></body></p><p>2</p></body><body><p>3</p></body></r>"
    for size in range(1, len(data)):
        chunks = [data[at : at + size] for at in range(0, len(data), size)]
        assert ["".join(child.itertext()) for child in xml.stream(chunks, "a", "body")] == ["1x", "2", "3"]


def test_stream_gives_what_precedes_a_fault():
    children = xml.stream([b"<body><p>1</p><p>2</p><p>3 <"], "a.xml", "body")
    assert [next(children).text, next(children).text] == ["1", "2"]
    with pytest.raises(unabridged.DamagedError, match=r"a\.xml is not well-formed"):
        next(children)


def test_deep_nesting_is_past_a_limit():
    assert isinstance(refusal_of("<a>" * 300 + "</a>" * 300), unabridged.LimitError)


@pytest.mark.parametrize(
    "limits",
    [{"file_bytes": 100}, {"members": 2}, {"unpacked_bytes": 9999}, {"expansion": 20, "expansion_floor_bytes": 0}],
    ids=lambda limits: next(iter(limits)),
)
def test_limit_is_named_with_the_way_to_raise_it(limits):
    error = refusal_of("<a>" + " " * 99_999 + "</a>", limits=unabridged.Limits(**limits))
    assert isinstance(error, unabridged.LimitError)
    assert f"--limit {next(iter(limits))}=N" in str(error)


def test_bomb_is_refused_at_the_default_limits():
    assert "the unpacked size of the zip over its packed size" in str(refusal_of(b"<a>" + b" " * (40 << 20) + b"</a>"))


def test_member_whose_checksum_fails_is_damaged():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("a.xml", "<a>right</a>")
    found = Package(Source.open(buffer.getvalue().replace(b"right", b"wrong"), Options()))
    with pytest.raises(unabridged.DamagedError, match="can't be unpacked"):
        found.xml("a.xml")


def test_package_cut_before_any_member_is_refused():
    with pytest.raises(unabridged.DamagedError, match="cut short"):
        unabridged.extract(zip_of({"word/document.xml": "<a/>"})[:30])
