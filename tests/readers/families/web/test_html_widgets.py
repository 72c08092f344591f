import pytest

import unabridged

STORY = '<meta property="article:author" content="Ann">'
TEXT = ("The tide tool gives the depth at any harbour along the coast for each hour of the day. " * 4).strip()


def read(body, head=""):
    document = unabridged.extract(f"<!DOCTYPE html><html><head>{head}</head><body>{body}</body></html>".encode())
    assert document.coverage.status == "complete"
    return document


def each(template, **lists):
    rows = zip(*lists.values(), strict=True)
    return "".join(template.format(n=n, **dict(zip(lists, row, strict=True))) for n, row in enumerate(rows, 1))


def tabs(template):
    return each(template, label=["Linux", "Windows"], text=["Unpack it.", "Run it."], hidden=["", "hidden"])


TABS = {
    "aria by position": f"""<div><ul role=tablist>{tabs("<li role=tab>{label}")}</ul>
        <div>{tabs("<div role=tabpanel {hidden}><p>{text}</p></div>")}</div></div>""",
    "aria by id": f"""<div role=tablist>{tabs("<button role=tab id=t{n}>{label}</button>")}</div>
        {tabs("<div role=tabpanel aria-labelledby=t{n} {hidden}>{text}</div>")}""",
    "links in aria tabs": f"""<ul role=tablist>{tabs("<li role=tab><a href=#p{n}>{label}</a>")}</ul>
        {tabs("<section id=p{n} {hidden}>{text}</section>")}""",
    "bootstrap": f"""<nav><ul class="nav nav-pills">{tabs("<li><a data-toggle=pill href=#p{n}>{label}</a>")}</ul></nav>
        <div class=tab-content>{tabs("<div class=tab-pane id=p{n}>{text}</div>")}</div>""",
    "sphinx-design": f"""<div class=sd-tab-set>{
        tabs(
            "<input type=radio id=r{n}><label class=sd-tab-label for=r{n}>{label}</label>"
            "<div class=sd-tab-content>{text}</div>"
        )
    }</div>""",
    "material": f"""<div class="tabbed-set tabbed-alternate">{tabs("<input type=radio id=r{n}>")}
        <div class=tabbed-labels>{tabs("<label for=r{n}>{label}</label>")}</div>
        <div class=tabbed-content>{tabs("<div class=tabbed-block><p>{text}</div>")}</div></div>""",
    "unnamed panels": f"""<div><div class=tabs>{tabs("<input type=radio id=r{n}><label for=r{n}>{label}</label>")}</div>
        <div><div class=active>Unpack it.</div><div>Run it.</div></div></div>""",
    "handlers of clicks": f"""<div>{tabs('''<button class=tablinks onclick="show('p{n}')">{label}</button>''')}</div>
        {tabs("<div id=p{n} style='display:none'>{text}</div>")}""",
}


@pytest.mark.parametrize("markup", TABS)
@pytest.mark.parametrize("head", ["", STORY])
def test_label_of_a_tab_stands_before_its_panel(markup, head):
    document = read(f"<article><p>{TEXT}</p>{TABS[markup]}<p>{TEXT}</p></article>", head)
    assert document.markdown() == f"{TEXT}\n\n**Linux**\n\nUnpack it.\n\n**Windows**\n\nRun it.\n\n{TEXT}\n"


def test_tabs_within_tabs_keep_their_own_labels():
    inner = TABS["aria by position"]
    body = f"""<div role=tablist><b role=tab>Stable</b><b role=tab>Nightly</b></div>
        <div role=tabpanel>{inner}</div><pre role=tabpanel hidden class=language-sh>make</pre>"""
    assert read(body).markdown() == (
        "**Stable**\n\n**Linux**\n\nUnpack it.\n\n**Windows**\n\nRun it.\n\n**Nightly**\n\n```sh\nmake\n```\n"
    )


def test_only_panel_takes_the_label_of_the_selected_tab():
    body = """<ul role=tablist><li role=tab aria-selected=true>Monthly<li role=tab aria-selected=false>Yearly</ul>
        <div role=tabpanel>9 euros</div>"""
    assert read(body).markdown() == "- Yearly\n\n**Monthly**\n\n9 euros\n"


def test_heading_of_an_accordion_stays_a_heading():
    body = "<div role=tab id=q><h3>Is it free?</h3></div><div role=tabpanel aria-labelledby=q>Yes.</div>"
    assert read(body).markdown() == "### Is it free?\n\nYes.\n"


def test_tab_is_not_its_own_panel():
    assert read("<p>Fees</p><div role=tab class=tab-pane>Moorings</div>").markdown() == "Fees\n\nMoorings\n"


def test_radio_buttons_of_a_form_in_a_panel_stay():
    body = "<div class=tab-pane><input type=radio id=a checked><label for=a>By post</label><div>Two days</div></div>"
    assert read(body).markdown() == "◉ By post\n\nTwo days\n"


def lines(template):
    return each(template, code=["if tide:", "", "    go(2)"])


CODE = "if tide:\n\n    go(2)"
GUTTERS = {
    "pygments table": f"""<table class=highlighttable><tr><td class=linenos><div><pre>1\n2\n3</pre></div>
        <td class=code><div><pre>{CODE}\n</pre></div></table>""",
    "unnamed table": f"<table><tr><td><pre>1\n2\n3</pre><td><pre>{CODE}</pre></table>",
    "pygments inline": "<pre>" + lines("<span class=linenos> {n}</span>{code}\n") + "</pre>",
    "inline styles": "<pre>" + lines("<span style='padding: 0 5px'>{n}</span>{code}\n") + "</pre>",
    "unnamed links": "<pre>" + lines("<a href=#{n}>{n}</a>{code}\n") + "</pre>",
    "rouge": f"""<pre><code><table><tr><td class="gutter gl"><pre class=lineno>1\n2\n3\n</pre></td><td class=code><pre>{
        CODE
    }\n</pre></td></tr></table></code></pre>""",
    "chroma table": "<table><tr><td class=lntd><pre>"
    + lines("<span class=lnt>{n}\n</span>")
    + f"</pre><td class=lntd><pre>{CODE}</pre></table>",
    "chroma inline": "<pre>"
    + lines("<span class=line><span class=ln><a>{n}</a></span><span>{code}\n</span></span>")
    + "</pre>",
    "highlight.js": "<pre><code><table class=hljs-ln>"
    + lines("<tr><td class=hljs-ln-numbers><div>{n}</div><td class=hljs-ln-code>{code}")
    + "</table></code></pre>",
    "list after the code": f"<pre><code>{CODE}</code><ul class=pre-numbering>{lines('<li>{n}')}</ul></pre>",
    "column after": f"<div><pre>{CODE}</pre><div class=line-numbers>{lines('<span>{n}</span><br>')}</div></div>",
    "column before the code": f"<div><pre class=src-line-numbers>1\n2\n3</pre><pre>{CODE}</pre></div>",
    "rows": "<pre>" + lines("<div><span class=select-none>{n}</span><span>{code}</span></div>") + "</pre>",
    "syntaxhighlighter": f"""<table><tr><td class=gutter>{lines("<div class=line>{n}</div>")}</td>
        <td class=code> <div>{lines("<div class=line><code>{code}</code></div> ")}</div></td></table>""",
}


@pytest.mark.parametrize("markup", GUTTERS)
def test_line_numbers_of_code_are_set_aside(markup):
    document = read(GUTTERS[markup])
    assert document.markdown() == f"```\n{CODE}\n```\n"
    assert document.markdown(all=True) == f"```\n{CODE}\n```\n\n1 2 3\n"


def test_table_of_lines_whose_numbers_a_style_draws_is_code():
    rows = lines("<tr>\n <td class=blob-num data-line-number={n}></td>\n <td class=blob-code>{code}</td>\n</tr>")
    assert (
        read(f"<div class=highlight-source-python><table>{rows}</table></div>").markdown()
        == f"```python\n{CODE}\n```\n"
    )


@pytest.mark.parametrize("line", ["<span class=mi>{n}</span>{rest}\n", "x = <span class=ln>{n}</span>{rest}\n"])
def test_numbers_that_are_code_stay(line):
    text = each(line.replace("<span class=mi>", "").replace("<span class=ln>", "").replace("</span>", ""), rest=",,,")
    assert read(f"<pre>{each(line, rest=',,,')}</pre>").markdown() == f"```\n{text}```\n"


def test_numbered_lines_of_an_invoice_stay_a_table():
    rows = each("<tr><td class=line-no>{n}<td class=code>{code}", code=["AB-1", "CD-2"])
    assert read(f"<table>{rows}</table>").markdown() == "| 1 | AB-1 |\n| --- | --- |\n| 2 | CD-2 |\n"
