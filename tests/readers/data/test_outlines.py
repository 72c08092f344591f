import json

import pytest

import unabridged
from unabridged.readers.data import outline as outlines


def outline(text, name):
    document = unabridged.extract(text.encode(), name=name)
    assert (document.markdown(), document.coverage.status) == (text, "complete")
    return [f"{'  ' * (entry.level - 1)}{entry.title} @{entry.address}" for entry in document.outline().headings]


def test_json_keys_and_types():
    text = '{\n"caf\\u00e9": "x", // why\n"o": {\n"n": 1e3,\n"e": [],},\n"r": [{"a": 1}, {"a": null, "b": [true]}]}\n'
    assert outline(text, "a.json") == [
        "café: string @L2",
        "o: object @L3",
        "  n: number @L4",
        "  e: array @L5",
        "r: array of 2 × {a: number | null, b: [boolean]} @L6",
    ]


def test_many_records_are_one_entry():
    records = [{"id": number, "s": ']}"'} for number in range(5000)]
    shape = "array of 5,000 × {id: number, s: string} (as in the first 1,000) @L1"
    assert outline(json.dumps(records), "a.json") == [f"document: {shape}"]
    assert outline("\n".join(map(json.dumps, records)), "a.jsonl") == [f"records: {shape}"]


def test_many_keys_are_bounded():
    entries = outline(json.dumps({f"k{number}": {"a": 1, "b": 2} for number in range(5000)}), "a.json")
    assert (len(entries), entries[0], entries[-1]) == (101, "k0: {a: number, b: number} @L1", "… and more keys @L1")


def test_yaml_documents_and_aliases():
    assert outline("a: &x\n  - n: 1\n  - n: '1'\nb: *x\nc: no\nd: !!python/name:os.x ''\n", "a.yaml") == [
        "a: array of 2 × {n: number | string} @L1",
        "b: alias @L4",
        "c: string @L5",
        "d: string @L6",
    ]
    assert outline("a:\n---\n- 1.5\n", "a.yml") == [
        "document 1: object @L1",
        "  a: null @L1",
        "document 2: array of 1 × number @L3",
    ]


def test_toml_tables():
    text = 's = """\n[t]\n"""\nl = [\n[1],\n]\n# [t]\n[t]\n"a.b".c = 2024-01-02\n[[r]]\nn = 1\n[[r]]\nn = 2\n'
    assert outline(text, "a.toml") == [
        "s: string @L1",
        "l: array of 1 × [number] @L4",
        "t: object @L8",
        "  a.b: object @L9",
        "    c: date @L9",
        "r: array of 2 × {n: number} @L10",
    ]


def test_xml_elements_without_entities():
    text = (
        '<?xml version="1.0"?><!DOCTYPE s [<!ENTITY e "<no/>"><!-- it\'s <no> -->]>\n<s xmlns="u" v=">">\n'
        '<t>&e;<![CDATA[<no>]]></t>\n<b id="1"><n/></b>\n<b><p c="x"/></b>\n</s>\n'
    )
    assert outline(text, "a.xml") == [
        "s: element @L2",
        "  @v: attribute @L2",
        "  t: element @L3",
        "  b: 2 elements {@id, n, p: {@c}} @L4",
    ]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.json", '{"a": 1,\n"b": oops}', ["a: number @L1", "the outline ends: this is not valid JSON @L2"]),
        ("a.yaml", "a: 1\n]\n", ["a: number @L1", "the outline ends: this is not valid YAML @L2"]),
        ("a.toml", "a = 1\nb = \n", ["the outline ends: this is not valid TOML @L2"]),
        ("a.xml", "<a>\n</b>", ["a: element @L1", "the outline ends: this is not well-formed XML @L2"]),
    ],
)
def test_invalid_data_is_still_text(name, text, expected):
    assert outline(text, name) == expected


@pytest.mark.parametrize(("name", "unit"), [("a.json", "["), ("a.yaml", "["), ("a.toml", "a."), ("a.xml", "<a>")])
def test_deep_nesting_ends_the_outline(name, unit):
    assert outline(unit * 50_000, name)[-1].startswith("the outline ends")


def test_outline_of_a_long_file_says_where_it_stops(monkeypatch):
    monkeypatch.setitem(outlines._REACH, "xml", 1000)
    assert "too long to outline further" in outline("<a>\n" + "<b/>\n" * 50_000 + "</a>", "a.xml")[-1]
