import pytest

import unabridged

STRIKE = "{text-decoration:line-through}"
PRICES = '<div id="d" class="box"><p lang="en"><span class="a b" data-kind="x">900</span> <i>or</i> 750</p></div>'
MISSING = '<link rel="stylesheet" href="site.css">'


def read(body, css="", head=""):
    return unabridged.extract(f"<!DOCTYPE html><html><head>{head}<style>{css}</style><body>{body}".encode())


def shown(body, css="", head=""):
    document = read(body, css, head)
    assert document.coverage.status == "complete"
    return document.markdown().removesuffix("\n")


@pytest.mark.parametrize(
    "css",
    [
        *(
            selector + STRIKE
            for selector in (
                *(".a", "span.a.b", "SPAN", "#d span", "[data-kind=x]", "div > p > .a", "h1, .a, h2", "p :first-child"),
                *(":is(.a, .z)", "span:not(.z)", "span:has(+ i)", '[data-kind="x"], [title="a,{b"]', ".\\61"),
            )
        ),
        ".a{text-decoration-line:underline line-through}",
        ".a{TEXT-DECORATION: red wavy LINE-THROUGH}",
        f"/* .a{{}} */ @charset 'x'; .z{{content:'}}'}} .a{STRIKE}",
        f".a{{text-decoration:none}} .b{STRIKE}",
        f"#d .a{STRIKE} .a.b{{text-decoration:none}}",
        ".a{text-decoration:line-through!important} #d .a{text-decoration:none}",
        f".a{STRIKE} @layer base {{ #d .a{{text-decoration:none}} }}",
        f"@media screen and (min-width: 40em) {{ .a{STRIKE} }}",
        f"@media print, (width >= 600px) {{ @supports (color: red) {{ .a{STRIKE} }} }}",
        f"@media not print {{ .a{STRIKE} }}",
        f".box {{ color: red; .a {STRIKE} }}",
        ":root{--line:line-through} .a{text-decoration:var(--line)}",
        ".a::after{content:'';position:absolute;top:50%;left:0;right:0;border-top:1px solid}",
    ],
)
def test_rule_strikes(css):
    assert shown(PRICES, css) == "~~900~~ *or* 750"


@pytest.mark.parametrize(
    "css",
    [
        *(one + STRIKE for one in (".A", "div > .a", "i + .a", "i ~ .a", ".a:hover", ".a::before", ".a:-moz-x")),
        f"@media print {{ .a{STRIKE} }}",
        f"@media (max-width: 600px) {{ .a{STRIKE} }}",
        f"@keyframes k {{ span{STRIKE} }}",
        f"/* .a{STRIKE} */",
        f".a{STRIKE} .b{{text-decoration:underline}}",
        f"#d .a{{text-decoration-line:none}} .a.b{STRIKE}",
        f":where(#d) span{STRIKE} p span{{text-decoration:none}}",
        f"</style><style media=print>.a{STRIKE}",
    ],
)
def test_rule_does_not_strike(css):
    assert shown(PRICES, css) == "900 *or* 750"


CASES = {
    "the attribute outranks a rule": ('<span class=a style="text-decoration:none">9</span>', f".a{STRIKE}", "9"),
    "a child can't undo the line": ("<p class=a>a <u>b</u>", f".a{STRIKE} u{{text-decoration:none}}", "~~a b~~"),
    "a rule undoes the tag's line": ("<s>9</s>", "s{text-decoration:none}", "9"),
    "a ticked task": (
        "<input type=checkbox checked><label>Sweep</label> <input type=checkbox><label>Mop</label>",
        f"input{{display:none}} :checked + label{STRIKE}",
        "☒ ~~Sweep~~ ☐ Mop",
    ),
    "a struck row": (
        "<table><tr><th>a<th>b<tr class=a><td>1<td>2</table>",
        f".a{STRIKE}",
        "| a | b |\n| --- | --- |\n| ~~1~~ | ~~2~~ |",
    ),
    "struck text in a listing": ("<pre>pay <span class=a>90</span></pre>", f".a{STRIKE}", "pay ~~90~~"),
    "a shadow root has its own sheet": (
        f"<div><template shadowrootmode=open><style>u{{display:none}} [id]{STRIKE}</style><p id=a>a</template></div>"
        "<p id=b><u>b</u>",
        "p{display:none} #b{display:block}",
        "~~a~~\n\nb",
    ),
    "old and new part": ("<span class=a>900</span><span>750</span>", f".a{STRIKE}", "~~900~~ 750"),
    "a sign in its own element parts too": ("<del>£40</del><ins><span>£</span>32</ins>", "", "~~£40~~ £32"),
    "a bold new price leaves the line on the old": ("<s>9 €</s><b>7 €</b>", "", "~~9 €~~ **7 €**"),
    "an edit within a word stays there": ("colo<del>u</del>r, $<s>9</s>.", "", "colo~~u~~r, \\$~~9~~."),
    "numbers of different classes part": ("<span class=list>900</span><b class=sale>750</b>", "", "900 **750**"),
    "two fractions part": ("<span>9.99</span><span>7.49</span>", "", "9.99 7.49"),
    "an editor's runs stay one number": (
        '<span class=c1>20</span><span class=c2>26</span> <span style="color:red">1,2</span><span>50</span>',
        "",
        "2026 1,250",
    ),
    "the children of a flex box part": ("<p><span>Due</span><span>684</span>", "p{display:flex}", "Due 684"),
    "a drop cap stays in its word": ("<p><span>T</span>he", "span{display:block;float:left}", "The"),
    "a class raises": ("10<span class=a>6</span>", ".a{vertical-align:super}", "10<sup>6</sup>"),
    "a position raises and lowers": (
        '10<span style="position:relative;top:-3.5pt;font-size:6.5pt">6</span> CO<span class=a>2</span>',
        ".a{position:relative;bottom:-.3em}",
        "10<sup>6</sup> CO<sub>2</sub>",
    ),
    "a nudge is no superscript": ('<span style="position:relative;top:-1px">a</span>', "", "a"),
    "a class letters a list": ("<ol><li>x</ol>", "ol{list-style:inside lower-alpha}", "- a. x"),
    "a reset leaves the numbers": ("<ol><li>x</ol>", "ol{list-style:none}", "1. x"),
    "ticks made of other elements": (
        '<p><span role=checkbox aria-checked=true></span>Rye <i role=radio aria-checked=false aria-label="Oat"></i>',
        "",
        "☒ Rye *○ Oat*",
    ),
    "a table of check boxes keeps its rows": (
        "<table><tr><td>Rye<td><input type=checkbox checked><tr><td>Oat<td><input type=checkbox></table>",
        "",
        "| Rye | ☒ |\n| --- | --- |\n| Oat | ☐ |",
    ),
    "boxes in Wingdings": (
        '<font face="Wingdings">þ</font> Yes <span style="font-family:\'Wingdings\',serif">&#168;</span> No',
        "",
        "☑ Yes ☐ No",
    ),
}


@pytest.mark.parametrize(("body", "css", "markdown"), CASES.values(), ids=CASES)
def test_style_and_its_markdown(body, css, markdown):
    assert shown(body, css) == markdown


@pytest.mark.parametrize("name", ["line-through", "text-decoration-line-through", "price--old", "wasPrice"])
def test_class_tells_an_old_price_when_the_sheet_is_missing(name):
    assert shown(f'<span class="{name}">900</span><span>750</span>', head=MISSING) == "~~900~~ 750"


@pytest.mark.parametrize("body", ["<span>900</span><span>750</span>", "<span class=p1>900</span>750"])
def test_amounts_that_a_missing_sheet_tells_apart_are_in_doubt(body):
    document = read(body, head=MISSING)
    assert document.markdown().endswith("]\n\n900 750\n")
    assert (document.coverage.status, [one.code for one in document.coverage.doubts]) == ("provisional", ["style"])


@pytest.mark.parametrize(
    "css",
    [
        *("display:none", "visibility:hidden", "opacity:0", "font-size:0", "font:0/0 a", "transform:scale(0)"),
        *("color:#fff", "color:rgb(254 254 254)", "color:hsl(0,0%,100%)", "color:transparent", "color:rgba(0,0,0,0)"),
        *("color:navy;background:navy", "position:absolute;width:1px;height:1px;overflow:hidden"),
    ],
)
def test_unseen_text_is_labelled_outside_its_sentence(css):
    markdown = "Pay in 30 days.\n\n[hidden: not]"
    assert shown("<p>Pay <span class=a>not</span> in 30 days.", f".a{{{css}}}") == markdown
    assert shown(f'<p>Pay <span style="{css}">not</span> in 30 days.') == markdown


@pytest.mark.parametrize(
    "css",
    [
        *("position:absolute;left:-9999px", "text-indent:-999em", "height:0;overflow:hidden", "margin-left:-9999px"),
        *("position:absolute;clip:rect(0,0,0,0)", "clip-path:inset(100%)"),
    ],
)
def test_text_removed_from_view_is_set_aside(css):
    document = read("<p>Pay now.<p class=a>Never", f".a{{{css}}}")
    assert (document.markdown(), document.coverage.status) == ("Pay now.\n", "complete")
    assert document.markdown(all=True) == "Pay now.\n\n> **Clipped or off the page:** Never\n"
    assert [(one.subject, one.count) for one in document.coverage.omissions] == [("text out of view", 5)]


SEEN = {
    "white on a dark parent": ("<div><p>a</div>", "div{background:#123} p{color:#fff}"),
    "white on a picture": ("<div><p>a</div>", "div{background:url(a.png)} p{color:#fff}"),
    "white on an old attribute": ("<table bgcolor=003366><tr><td><font color=white>a</table>", ""),
    "white on a variable": ("<p>a", "p{color:#fff;background:var(--brand)}"),
    "white over a layer": ("<div><i></i><p>a</div>", "i{position:absolute;background:#000} p{color:#fff}"),
    "white over a generated box": ("<p>a", "p::before{background:#000} p{color:#fff}"),
    "a size within size 0": ("<div><p>a</div>", "div{font-size:0} p{font-size:14px}"),
    "visible within hidden": ("<div><p>a</div>", "div{visibility:hidden} p{visibility:visible}"),
    "hidden only in print": ("<p>a", "@media print{p{display:none}}"),
    "shown on a wide screen": ("<p>a", "p{display:none} @media (min-width:768px){p{display:block}}"),
    "fading in": ("<p>a", "p{opacity:0;animation:appear 1s forwards}"),
    "a box that keeps its proportions": ("<p>a", "p{height:0;padding-bottom:56%;overflow:hidden}"),
    "a page that its script uncovers": ("<p>a</p><script>go()</script>", "body{display:none}"),
    "a page that has lost that script": ("<p>a", "body{opacity:0}"),
    "on a ground that a shadow paints": ("<p>a", "p{color:#fff;box-shadow:inset 0 0 0 99px #000}"),
    "a tab's panel": ("<div role=tabpanel hidden>a</div>", ""),
    "a panel that a button names": ("<i aria-controls=x></i><hr><div id=x>a</div>", "div{display:none}"),
    "an accordion's panel": ('<div class="accordion-body">a</div>', "div{max-height:0;overflow:hidden}"),
    "a panel that a rule opens": ("<div><p>a</div>", "p{display:none} div:hover p{display:block}"),
    "a screen reader's label": ("<span class=sr-only>a</span>", ".sr-only{position:absolute;left:-9999px}"),
}


@pytest.mark.parametrize(("body", "css"), SEEN.values(), ids=SEEN)
def test_text_that_a_person_can_see_or_reach_is_plain(body, css):
    assert shown(body, css) == "a"


def test_white_text_is_not_judged_without_the_sheet_that_may_colour_its_ground():
    assert shown('<div class="hero"><p style="color:#fff">a</div>', head=MISSING) == "a"


def test_hidden_lines_of_a_listing_follow_it():
    assert shown("<pre>make<span hidden>; rm a</span></pre>") == "```\nmake\n```\n\n[hidden: ; rm a]"


def test_xbrl_header_is_out_of_view():
    header = "<ix:header><ix:hidden><ix:nonNumeric>FY</ix:nonNumeric><ix:nonNumeric>2026</ix:nonNumeric></ix:header>"
    document = read(f'<div style="display:none">{header}</div><p>Annual report')
    assert (document.markdown(), document.coverage.status) == ("Annual report\n", "complete")
    assert document.markdown(all=True) == "> **XBRL header:** FY 2026\n\nAnnual report\n"


def test_long_chain_of_descendants_is_matched_without_backtracking():
    assert shown("<div>" * 60 + "<p>a", f"{'div ' * 30}p{STRIKE} body > b {'div ' * 30}p{{display:none}}") == "~~a~~"


def test_rule_that_is_too_costly_is_a_doubt():
    document = read("<div>" * 60 + "<p>a", f"p:not(b {'div ' * 30}){STRIKE}")
    assert [(doubt.code, doubt.whole_part) for doubt in document.coverage.doubts] == [("style", True)]
