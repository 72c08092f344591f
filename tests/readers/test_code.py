import pytest

import unabridged
from unabridged.kinds import KINDS

SLASHES = 'x = "a // no"; // yes\n'
HASHES = 'x = "a # no" # yes\n'
SAMPLES = {
    "js mjs cjs jsx ts tsx java kt kts scala groovy c h cc cpp cxx hpp hh cs go rs swift mm dart fs zig proto": SLASHES,
    "py pyi rb pl pm r jl ex exs sh bash zsh fish ps1 tf": HASHES,
    "m": '#import "a.h"\n' + SLASHES,
    "php": "<?php\n$" + SLASHES,
    "lua hs": 'x = "a -- no" -- yes\n',
    "sql": "select 'a -- no' -- yes\n",
    "erl": 'f() -> "a % no". % yes\n',
    "ml": 'let x = "(* no *)" (* yes *)\n',
    "clj lisp el": '(print "a ; no") ; yes\n',
    "bat cmd": 'echo "rem no"\nrem yes\n',
    "css scss less": 'a { content: "/* no */"; } /* yes */\n',
    "vue svelte": f"<p>// no</p>\n<script>\n{SLASHES}</script>\n",
    "vb": "x = \"a ' no\" ' yes\n",
}
BY_SUFFIX = {suffix: text for suffixes, text in SAMPLES.items() for suffix in suffixes.split()}

PYTHON = '''#!/usr/bin/env python
"""Tools."""
import os  # for paths

def f(a):
    # First.

    # Second.
    'One line.'
    run(
        """select
        # not a comment"""
    )
    return f"{a}#"
'''


def docs(text, name):
    return unabridged.extract(text.encode(), name=name, docs_only=True)


def test_code_is_its_text():
    assert unabridged.extract(PYTHON.encode(), name="a.py").markdown() == PYTHON


@pytest.mark.parametrize("suffix", KINDS["code"].suffixes.split())
def test_comment_sign_in_a_string_is_no_comment(suffix):
    document = docs(BY_SUFFIX[suffix], f"a.{suffix}")
    assert document.markdown().strip("/#-%;'(*) \n").removeprefix("rem ") == "yes"
    assert (document.markdown(all=True), document.coverage.status) == (BY_SUFFIX[suffix], "complete")


def test_docstrings_and_comments_keep_their_lines():
    document = docs(PYTHON, "a.py")
    assert document.markdown() == '"""Tools."""\n# for paths\n    # First.\n\n    # Second.\n    \'One line.\'\n'
    assert [block.address for block in document.parts[0].blocks() if block.role == "body"] == ["L2", "L3", "L6-9"]
    assert document.markdown(all=True) == PYTHON
    assert [omission.subject for omission in document.coverage.omissions] == ["boilerplate"]


def test_windows_show_the_same():
    document = docs(PYTHON, "a.py")
    assert document.window(at="L3-6").text.splitlines()[1:-1] == ["# for paths", "    # First."]
    assert document.window(all=True).text.splitlines()[1:-1] == PYTHON.splitlines()


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.c", "#include <a.h>\nf(/* one */ 1, /* two */ 2);", "/* one */\n/* two */\n"),
        ("a.rs", "/// Adds.\n#[inline]\nfn f() {}\n", "/// Adds.\n"),
        ("a.ex", '@doc """\nAdds.\n"""\ndef f, do: "no"\n', '"""\nAdds.\n"""\n'),
        ("a.jl", '"""\nAdds.\n"""\nf() = "no"\n', '"""\nAdds.\n"""\n'),
        ("a.jl", '"""\nAdds $(x) up.\n"""\nf() = 1 # one\n', '"""\nAdds $(x) up.\n"""\n# one\n'),
        ("a.clj", '(defn f "Adds." [] "no")\n', '"Adds."\n'),
        ("a.lisp", '(defun f (a)\n  "Adds."\n  "no")\n', '  "Adds."\n'),
        ("a.m", "x = 'a % no'; % yes\n", "% yes\n"),
        ("a.js", "const r = /\\/\\/ no/, t = `\n// no\n`; // yes", "// yes\n"),
        ("a.py", "x = 1\n", "[the file has no docstrings or comments]\n"),
    ],
)
def test_forms_of_documentation(name, text, expected):
    assert docs(text, name).markdown() == expected


def test_unknown_language_is_shown_whole_and_told():
    document = unabridged.extract(b"x # y\n", type="code", docs_only=True)
    assert (document.markdown(), document.coverage.notices[0][:25]) == ("x # y\n", "the language is not known")
