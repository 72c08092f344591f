import pytest

import unabridged

from builders.rtf import markdown, rtf


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (r"caf\'e9 {\f1 \'e4\'e0} \'e4", "café да ä"),
        (r"\f2 \'93\'fa\'96\{\'83e\'95\\", "日本テ表"),
        (r"\f2 \'93\b0 \'fa", "日"),
        (r"\f1\plain \'e4", "ä"),
        (r"{\f3 a\'b4b} {\f4 \'fc}", "α×β ✓"),
        (r"\u1076?\u1072\'e0 {\uc2\u26085\'93\'fa}{\uc0\u26412 }\u233?!", "да 日本é!"),
        (r"\u-10179?\u-8704? {\u-10179?}{\u-8704?}", "😀 😀"),
        ("\\u1076\r\n?a", "дa"),
        (r"{\upr{?}{\*\ud{\u1076?}}}", "д"),
        (r"a\emdash b\~c\_d\-e \ldblquote f\rdblquote", "a—b\xa0c-de “f”"),
        ("one\r\n word, two\\b0\r\n words", "one word, two words"),
        (r"a{\*\unknown b}{\xe c}{\*\bkmkstart d}e", "ae"),
        (r"a{\*\blob\bin3 }{\}b", "ab"),
        (r"{\b a {\i b} c} \strike d\strike0  x{\super 2}{\dn6 i}", "**a *b* c** ~~d~~ x<sup>2</sup><sub>i</sub>"),
        (r"seen {\v unseen}", "seen [hidden: unseen]"),
        (r'{\field{\*\fldinst{HYPERLINK "https://a.example" \\l "b"}}{\fldrslt c}}', "[c](https://a.example#b)"),
        (r"{\field{\*\fldinst IF {\field{\*\fldinst PAGE}{\fldrslt 1}} = 1 yes}{\fldrslt yes}}", "yes"),
        (r'{\field{\*\fldinst SYMBOL 97 \\f "Symbol"}{\fldrslt}}', "α"),
        (r"{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\fftype1\ffres25\ffdefres1}}}{\fldrslt}} a", "☒ a"),
        (r"{\field{\*\fldinst FORMDROPDOWN{\*\formfield{\fftype2\ffres1{\*\ffl a}{\*\ffl b}}}}{\fldrslt}}", "b"),
    ],
)
def test_text(body, text):
    assert markdown(body) == text + "\n"


def test_a_file_without_fonts_is_in_the_code_page_of_its_header():
    assert unabridged.extract(rb"{\rtf1\ansi\ansicpg1251 \'e4\'e0}").markdown() == "да\n"
    assert unabridged.extract(rb"{\rtf1\mac caf\'8e}").markdown() == "café\n"


def test_a_code_with_no_character_is_counted():
    document = unabridged.extract(rtf(r"a\'81b\u-8704?"))
    assert document.markdown() == "a\ufffdb\ufffd\n"
    assert [(o.subject, o.count) for o in document.coverage.omissions] == [("undecodable character", 2)]


def test_textedit():
    data = (
        b"{\\rtf1\\ansi\\ansicpg1252\\cocoartf2639\n"
        b"{\\fonttbl\\f0\\fswiss\\fcharset0 Helvetica;\\f1\\fnil\\fcharset134 PingFangSC;}\n"
        b"{\\*\\listtable{\\list{\\listlevel\\levelnfc23{\\leveltext\\'01\\uc0\\u8226 ;}}\\listid1}}\n"
        b"{\\*\\listoverridetable{\\listoverride\\listid1\\ls1}}\n"
        b"\\pard\\f0 One\\uc0\\u8232 two \\f1 \\'d6\\'d0\\\n"
        b"\\pard\\ls1\\ilvl0\\f0 {\\listtext\t\\uc0\\u8226 \t}Item\\\nIts rest}"
    )
    assert unabridged.extract(data).markdown() == "One  \ntwo 中\n\n- Item\n\nIts rest\n"


def test_outlook_html_is_read_as_its_rendering():
    body = r"{\*\htmltag64 <p>}\htmlrtf{\b\htmlrtf0 Hello\htmlrtf}\par\htmlrtf0{\*\htmltag4 \par a\par}there"
    assert markdown(body) == "**Hello**\n\nthere\n"


def test_tracked_changes():
    body = r"{\*\revtbl{Unknown;}{Ann;}}Pay {\deleted\revauthdel1 30}{\revised\revauth1 60} days\par"
    assert markdown(body) == "Pay 60 days [change pending]\n"
    assert markdown(body, changes=True) == "Pay [deleted by Ann: 30][inserted by Ann: 60] days\n"


def test_a_deleted_paragraph_mark_joins_two_paragraphs():
    assert markdown(r"one {\deleted\par}two\par") == "one two [change pending]\n"


def test_equations():
    fraction = r"{\mf{\mfPr{\mctrlPr}}{\mnum{\i{\mr\mscr0\msty2 a}}}{\mden{\mr 2}}}"
    matrix = r"{\md{\mdPr{\mbegChr [}{\mendChr ]}}{\me{\mm{\mmr{\me{\mr 1}}{\me{\mr 0}}}}}}"
    body = r"If {\mmath{\*\moMath " + fraction + r"}{\mmathPict{\pict 00}}}\par"
    body += r"{\mmath{\*\moMathPara{\*\moMath" + matrix + "}}}"
    assert markdown(body) == "If $\\frac{a}{2}$\n\n$$\\left[\\begin{matrix} 1 & 0 \\end{matrix}\\right]$$\n"


def test_metadata():
    info = r"{\info{\upr{\title ?}{\*\ud{\title \u1076?}}}{\author Ren\'e9}{\creatim\yr2020\mo2\dy3\hr4}{\revtim\yr0}}"
    assert unabridged.extract(rtf(info)).metadata == {"title": "д", "author": "René", "created": "2020-02-03T04:00:00"}
