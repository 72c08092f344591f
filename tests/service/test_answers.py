"""What the service answers, beside what the commands print."""

import json
import re
import shutil
import subprocess
from pathlib import Path
from urllib.parse import unquote

import jsonschema
import openapi_spec_validator
import pytest

from unabridged.cli import main

from builders import docx, locked, pdf, xlsx
from builders.service import failure, serving

ROOT = Path(__file__).parents[2]
WORD = docx.docx(docx.p(docx.r('Pay "in" 30 days \\ €.'), docx.deleted("Never.")) * 40)
FILES = {
    "a.docx": WORD,
    "b.xlsx": xlsx.workbook({"Orders": xlsx.worksheet(xlsx.rows(["Item", "Cost"], ["Rope", 2.5]))}),
    "c.pdf": pdf.pdf(pdf.text("Invoice for pallets."), pdf.text("Pay in thirty days.")),
    "d.csv": "name;city\nZoë;Köln\n".encode("cp1252"),
    "long.txt": b"".join(b"line %d of a log that is long\n" % n for n in range(50_000)),
    "ink.pdf": pdf.pdf(pdf.text("Invoice for pallets."), pdf.outlines()),
}


@pytest.fixture(scope="module")
def server():
    with serving("--jobs", "2") as server:
        yield server


@pytest.fixture
def printed(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    for name, data in FILES.items():
        Path(name).write_bytes(data)

    def run(*arguments):
        main(arguments)
        return capfd.readouterr().out

    return run


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.docx", {}),
        ("a.docx", {"changes": "", "all": ""}),
        ("a.docx", {"json": ""}),
        ("a.docx", {"max-tokens": 64}),
        ("a.docx", {"max-chars": 600}),
        ("b.xlsx", {"formulas": "", "numbers": "shown", "strict": "", "jobs": 2, "no-cache": ""}),
        ("b.xlsx", {"chunks": "", "reader": "xlsx"}),
        ("c.pdf", {"at": "p2", "json": ""}),
        ("d.csv", {"encoding": "cp1251", "type": "text"}),
        ("long.txt", {}),
        ("ink.pdf", {"ocr": "off"}),
    ],
)
def test_each_format_is_what_the_command_prints(server, printed, name, options):
    expected = printed("read", name, *(f"--{key}={value}".removesuffix("=") for key, value in options.items()))
    reply = server.post(FILES[name], name=name, headers={"Accept": "text/markdown"}, **options)
    assert reply.text == expected
    assert unquote(reply.headers["Unabridged-Verdict"]).startswith(reply.headers["Unabridged-Status"])
    if not options.keys() & {"json", "chunks", "max-tokens"}:
        assert server.post(FILES[name], name=name, format="markdown", **options).text == expected
        assert server.post(FILES[name], name=name, **options).json()["markdown"] == expected


def test_default_reply_has_the_coverage_of_the_commands_json(server, printed):
    reply = server.post(WORD).json()
    assert reply["coverage"] == json.loads(printed("read", "a.docx", "--json"))["coverage"]
    assert (reply["kind"], reply["next"]) == ("docx", None)
    assert "--" not in reply["verdict"]


def test_cursor_leads_on(server, printed):
    cursor = server.post(WORD, name="a.docx", max_chars=600).json()["next"]
    following = server.post(WORD, name="a.docx", cursor=cursor, format="markdown")
    assert following.text == printed("read", "a.docx", "--cursor", cursor)
    assert failure(server.post(FILES["c.pdf"], cursor=cursor)) == (400, "cursor")


@pytest.mark.parametrize("kind", ["application/x-www-form-urlencoded", "multipart/related; boundary=x", "text/html"])
def test_any_content_type_and_a_chunked_body(server, kind):
    assert server.post(iter([b"a=1&", b"b=2"]), headers={"Content-Type": kind}).json()["markdown"].strip() == "a=1&b=2"


@pytest.mark.parametrize("name", ["a.docx", "long.txt"])
def test_form_gives_the_name_and_options(server, name):
    reply = server.client.post("/read", files={"file": (f"../up/{name}", FILES[name])}, data={"changes": "true"})
    assert reply.json() == server.post(FILES[name], name=name, changes=True).json()


def test_name_is_only_a_name(server, tmp_path):
    (tmp_path / "mine.txt").write_text("On the disk.")
    reply = server.post(b"In the body.", name=str(tmp_path / "mine.txt")).json()
    assert (reply["name"], reply["markdown"]) == ("mine.txt", "In the body.")


@pytest.mark.parametrize(
    "option",
    ["o=a", "output=a", "images=a", "describe=a", "limit=depth=1", "config=a", "url=a", "colour=1", "password=sesame",
     "ocr=always", "max_chars=many", "all=perhaps", "all=1&all=0"],
)  # fmt: skip
def test_refused_option_is_named(server, option):
    reply = server.client.post(f"/read?{option}", content=b"words")
    assert failure(reply) == (400, "usage")
    assert f"`{option.partition('=')[0]}`" in reply.json()["error"]["message"]
    assert "sesame" not in reply.text


def test_a_new_flag_is_not_offered_unnoticed(server):
    """It must name no path or address. If it does, it belongs among the refused."""
    paths = server.client.get("/openapi.json").json()["paths"]
    both = "name type encoding Unabridged-Password docs_only numbers ocr ocr_lang ocr_engine no_cache reader json"
    read = "format all changes formulas strict jobs window at cursor max_chars max_lines chunks max_tokens"
    for path, own in (("/read", read), ("/check", "min")):
        assert {each["name"] for each in paths[path]["post"]["parameters"]} == {*both.split(), *own.split()}


@pytest.mark.parametrize(
    ("data", "options", "expected", "advice"),
    [
        (b"", {}, (400, "empty"), "as the body"),
        (locked.LOCKED, {}, (422, "encrypted"), "Unabridged-Password"),
        (b"%PDF-1.7\n" + bytes(300), {}, (422, "damaged"), "copy"),
        (b"\x7fELF" + bytes(300), {}, (415, "unsupported"), ""),
        (WORD, {"type": "pdf"}, (400, "usage"), "Leave out `type`."),
        (WORD, {"reader": "stranger"}, (400, "usage"), "Choose one of"),
        (WORD, {"max_chars": 1}, (400, "usage"), "or the options"),
        (WORD, {"chunks": 1, "window": 1}, (400, "usage"), "the options for a window"),
        (FILES["c.pdf"], {"at": "p9"}, (400, "address"), ""),
        (FILES["ink.pdf"], {"strict": 1, "ocr": "off"}, (422, "incomplete"), "`strict`"),
    ],
    ids=range(10),
)
def test_bad_file_gets_a_code_and_advice_without_flags(server, data, options, expected, advice):
    reply = server.post(data, name="Mr. Smith", **options)
    assert failure(reply) == expected
    assert advice in reply.json()["error"]["advice"]
    assert "--" not in reply.text
    assert "Smith" not in reply.text


def test_password_serves_one_request(server):
    by_header = server.post(locked.LOCKED, headers={"Unabridged-Password": "sesame"})
    by_field = server.client.post("/read", files={"file": locked.LOCKED}, data={"password": "sesame"})
    assert by_header.json()["markdown"] == by_field.json()["markdown"] == "Secret plan\n"
    assert failure(server.post(locked.LOCKED)) == (422, "encrypted")


def test_bad_forms_are_refused(server):
    head = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a.txt"\r\n\r\nThe first half'
    for body in (head, b"no form", b"--x--\r\n", head + b"\r\n" + head + b"\r\n--x--\r\n"):
        assert failure(server.post(body, headers={"Content-Type": "multipart/form-data; boundary=x"})) == (400, "usage")
    assert failure(server.client.post("/read", files={"other": b"words"})) == (400, "usage")
    assert failure(server.client.post("/read", files={"file": b"words"}, data={"images": "a"})) == (400, "usage")


def test_check_is_what_the_command_prints(server, printed):
    assert server.post(WORD, "/check", name="a.docx").text == printed("check", "a.docx", "--json")
    Path("half.md").write_text(half := "Invoice for pallets.")
    expected, source = printed("check", "c.pdf", "half.md", "--json"), {"file": ("c.pdf", FILES["c.pdf"])}
    assert not json.loads(expected)["passes"]
    assert server.client.post("/check", files=source | {"text": half.encode()}).text == expected
    assert server.client.post("/check", files=source, data={"text": half}).text == expected
    assert server.client.post("/check?min=0.1", files=source, data={"text": half}).json()["passes"]


def test_description_is_valid_and_true(server):
    description = server.client.get("/openapi.json").json()
    openapi_spec_validator.validate(description)
    formats = [{}, {"format": "json"}, {"format": "chunks"}, {"format": "markdown"}, {"max_chars": 600, "json": 1}]
    replies = [server.post(WORD, **options) for options in formats]
    replies += [server.post(WORD, "/check"), server.post(b""), server.post(locked.LOCKED), server.client.get("/health")]
    for reply in replies:
        operation = description["paths"][reply.url.path][reply.request.method.lower()]
        told = operation["responses"][str(reply.status_code)]
        media_type = reply.headers["Content-Type"].partition(";")[0]
        body = reply.json() if media_type == "application/json" else reply.text
        jsonschema.validate(body, told["content"][media_type]["schema"] | {"components": description["components"]})
        assert {name.title() for name in reply.headers if name.startswith("unabridged")} <= {*told.get("headers", ())}
    for path in ("/read", "/check"):
        parameters = description["paths"][path]["post"]["parameters"]
        defaults = {each["name"]: each["schema"]["default"] for each in parameters if "default" in each["schema"]}
        assert server.post(WORD, path, **defaults).json() == server.post(WORD, path).json()


def test_other_paths_and_methods(server):
    assert failure(server.client.get("/read")) == (405, "method")
    assert failure(server.post(b"words", "/other")) == (404, "not_found")


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_the_manuals_examples_work(server, tmp_path):
    shutil.copytree(ROOT / "samples", tmp_path, dirs_exist_ok=True)
    examples = re.findall(r"(?m)^curl .*", (ROOT / "docs" / "serve.md").read_text("utf-8"))
    assert examples
    for example in examples:
        command = example.replace(":8000", f":{server.port}").replace("curl", "curl --fail --noproxy localhost", 1)
        assert subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True).returncode == 0, example


def test_headers_tell_the_kind_and_the_encoding(server):
    data, typed = "item,cost\nRope,5 €\n".encode("iso-8859-15"), "text/csv; charset=iso-8859-15"
    bare = server.post(data, headers={"Content-Type": typed})
    part = server.client.post("/read", files={"file": ("blob", data, typed)})
    for reply in (bare.json(), part.json()):
        assert (reply["kind"], "5 €" in reply["markdown"]) == ("csv", True)
    headers = {"Content-Disposition": "attachment; filename=a.csv", "Content-Type": "text/plain; charset=binary"}
    assert server.post(data, headers=headers).json()["name"] == "a.csv"
    assert "5 €" in server.post("5 €".encode("utf-8-sig"), headers={"Content-Type": typed}).json()["markdown"]


def test_blank_values_a_last_slash_and_accept(server):
    assert server.post(b"words", "/read/", at="", cursor="", max_tokens="").json()["markdown"] == "words"
    reply = server.post(b"words", headers={"Accept": "application/x-ndjson"})
    assert reply.text == server.post(b"words", format="chunks").text
    assert server.post(b"words", "/check").json()["passes"]
