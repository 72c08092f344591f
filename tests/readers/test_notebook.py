import json

import pytest

import unabridged
from unabridged.readers import notebook as reader


def notebook(*cells):
    book = {"cells": cells, "metadata": {"language_info": {"name": "python"}}, "nbformat": 4}
    return unabridged.extract(json.dumps(book).encode(), name="a.ipynb")


def code(*outputs, source=""):
    return {"cell_type": "code", "source": source, "outputs": outputs}


def prose(source, **more):
    return {"cell_type": "markdown", "source": source, **more}


def result(**forms):
    return {"output_type": "display_data", "data": {name.replace("_", "/"): form for name, form in forms.items()}}


def stream(text, name="stdout"):
    return {"output_type": "stream", "name": name, "text": text}


def shown(document):
    coverage = document.coverage
    assert (coverage.status, coverage.estimate.characters) == ("complete", coverage.extracted.characters)
    return document.markdown().removeprefix("<!-- cell1 -->\n")


def test_cells_have_addresses_and_headings():
    document = notebook(prose(["# Loads\n", "Let $a_1$ be *t*."]), code(source="f()"), prose("Then\n## End"))
    assert shown(document) == (
        "# Loads\nLet $a_1$ be *t*.\n\n<!-- cell2 -->\n\n```python\nf()\n```\n\n<!-- cell3 -->\nThen\n## End\n"
    )
    first, second = document.outline().headings
    assert (first.title, first.level, second.title, second.level) == ("Loads", 1, "End", 2)
    assert document.window(at=second.address).text.splitlines()[1] == "## End"


def test_streams_are_joined_and_show_their_last_state():
    outputs = stream("10%"), stream("\r\x1b[32m100%\x1b[0m\n"), stream("slow\n", "stderr")
    assert shown(notebook(code(*outputs))) == "\n[output]\n\n```\n100%\n```\n\n[stderr]\n\n```\nslow\n```\n"


@pytest.mark.parametrize("traceback", [["\x1b[0;31mKeyError\x1b[0m: 'a'"], []])
def test_error(traceback):
    error = {"output_type": "error", "ename": "KeyError", "evalue": "'a'", "traceback": traceback}
    assert shown(notebook(code(error))) == "\n[error]\n\n```\nKeyError: 'a'\n```\n"


def test_data_frame_is_one_table():
    html = "<div><style>td{}</style><table><thead><tr><th></th><th>é</th></tr></thead><tr><th>0</th><td>7</td></table>"
    document = notebook(code(result(text_html=html, text_plain="  é\n0 7")))
    assert shown(document) == "\n[output]\n\n|  | é |\n| --- | --- |\n| 0 | 7 |\n"


def test_script_gives_way_to_plain_text():
    document = notebook(code(result(text_html="<div></div><script>draw()</script>", text_plain="Chart")))
    assert shown(document) == "\n[output]\n\n```\nChart\n```\n"


def test_result_of_signs_alone_is_no_loss():
    assert shown(notebook(code(result(text_html="<p>✓</p>", text_plain="<HTML object>")))) == "\n[output]\n\n✓\n"


def test_pictures_are_figures():
    document = notebook(
        prose("![a](data:image/gif;base64,b25l)", attachments={"b.png": {"image/png": "dHdv"}}),
        code(result(image_png="c2l4\n", text_plain="<Figure>"), source="plot(the_loads, by_week)"),
    )
    assert [figure.read() for figure in document.figures()] == [b"one", b"two", b"six"]
    assert shown(document).startswith("![a]()\n\n[picture]\n\n[picture]\n")


def test_open_fence_ends_with_its_cell():
    assert (
        shown(notebook(prose("````py\nx"), prose("```\ny\n```"))) == "````py\nx\n````\n\n<!-- cell2 -->\n```\ny\n```\n"
    )


def test_version_3():
    output = {"output_type": "pyout", "text": ["2"]}
    cells = [
        {"cell_type": "heading", "level": 2, "source": ["Sum"]},
        {"cell_type": "code", "language": "python", "input": ["1+1"], "outputs": [output]},
    ]
    document = unabridged.extract(json.dumps({"worksheets": [{"cells": cells}]}).encode(), name="a.ipynb")
    assert shown(document) == "\n## Sum\n\n<!-- cell2 -->\n\n```python\n1+1\n```\n\n[output]\n\n```\n2\n```\n"


def test_what_is_not_read_is_named():
    document = notebook(7, code(result(application_chart={"x": 1}), source="x"))
    causes = [(omission.address, omission.cause) for omission in document.coverage.omissions]
    assert causes == [("cell1", "it is not a JSON object"), ("cell2+1", "it is stored only as application/chart")]


@pytest.mark.parametrize("data", [b'{"cells": [', b"[]", b'{"cells": 1}', b"[" * 100_000], ids=range(4))
def test_invalid_notebook_names_the_way_out(data):
    with pytest.raises(unabridged.DamagedError, match=r"not a valid notebook.*--type json"):
        unabridged.extract(data, name="a.ipynb")
    assert unabridged.extract(data, name="a.ipynb", type="json").markdown() == data.decode()


def test_census_sees_dropped_outputs(monkeypatch):
    monkeypatch.setattr(reader, "_output_blocks", lambda *_: ())
    assert notebook(code(stream("lost words"), source="x")).coverage.status == "shallow"
