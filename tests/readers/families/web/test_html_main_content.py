import pytest

import unabridged

STORY = '<meta property="og:type" content="article"><title>Mill reopens - The Post</title>'
TEXT = "The tide mill ground its first flour in forty years on Monday, watched by most of the village. " * 3
TEXT = TEXT.strip()
LINKS = "".join(f'<li><a href="/{n}">Another page, number {n}</a>' for n in range(5))


def read(body, head=""):
    return unabridged.extract(f"<!DOCTYPE html><html><head>{head}</head><body>{body}</body></html>".encode())


def shown(body, head=""):
    document = read(body, head)
    assert document.coverage.status == "complete"
    return document.markdown().removesuffix("\n").split("\n\n")


def test_navigation_and_copyright_are_set_aside_counted_and_shown_with_all():
    document = read("<nav>Menu</nav><p>Closed today.</p><footer>© Shop</footer>")
    assert document.markdown() == "Closed today.\n"
    assert document.markdown(all=True) == "Menu\n\nClosed today.\n\n© Shop\n"
    assert [(omission.subject, omission.count) for omission in document.coverage.omissions] == [("boilerplate", 8)]


def test_story_keeps_its_headline_and_text_alone():
    body = f"""<div><h1>Mill reopens</h1><div class="byline">By Ann</div>
        <div><figure><img src=a.jpg><figcaption>The mill</figcaption></figure><p>{TEXT}</p>
        <div class="shareBar">Share</div><p>Advertisement</p><p>Related: <a href="/x">Floods</a></p>
        <figure><img src=b.png><figcaption>Output by year</figcaption></figure>
        <figure><img src=c.jpg><figcaption>Bread (Getty Images)</figcaption></figure>
        <p>{TEXT}</p><h3>More</h3><ul>{LINKS}</ul></div></div>
        <div id="comments">{f'<div class="comment"><p>{TEXT}</p></div>' * 9}</div>"""
    assert shown(body, STORY) == ["# Mill reopens", TEXT, "[picture]", "Output by year", TEXT]


def test_story_keeps_a_linked_section_title_and_not_a_thumbnail():
    body = f'<p>{TEXT}</p><h2><a href="/m">Mill</a></h2><p>{TEXT}</p><a href="/n"><img src=n.jpg></a><p>0 comments</p>'
    assert shown(body, STORY) == [TEXT, "## [Mill](/m)", TEXT]


def test_story_built_of_widgets_is_kept():
    assert shown(f'<div class="text-widget"><p>{TEXT}</p></div>' * 4, STORY) == [TEXT] * 4


def test_folded_answers_in_a_story_are_kept():
    fold = '<div class="faq"><button>Is it free?</button><div hidden>Yes.</div></div>'
    assert shown(f"<p>{TEXT}</p><p>{TEXT}</p>{fold}", STORY)[2:] == ["Is it free?", "Yes."]


def test_guide_keeps_its_links_and_side_notes():
    body = f"<p>{TEXT}</p><pre>make</pre><p>{TEXT}</p><aside>Mind the gap.</aside><p><a href=/api>API</a></p>"
    assert shown(body, STORY)[3:] == ["Mind the gap.", "[API](/api)"]


@pytest.mark.parametrize("head", ["", STORY])
def test_index_keeps_its_links(head):
    assert read(f"<div><p>{TEXT}</p></div><div><ul>{LINKS * 20}</ul></div>", head).markdown().count("Another") == 100


def test_page_that_is_all_navigation_keeps_it():
    assert shown('<nav><a href="/a">Maps</a></nav><script src="count.js"></script>') == ["[Maps](/a)"]


def test_thread_keeps_its_replies():
    head = STORY + '<script type="application/ld+json">{"@type": "DiscussionForumPosting"}</script>'
    body = f"<p>{TEXT}</p>" * 4 + '<div class="comments"><div class="comment">Me too.</div></div>'
    assert shown(body, head)[-1] == "Me too."
    assert shown(body)[-1] == TEXT


def test_section_named_like_furniture_is_kept():
    body = f'<p>{TEXT}</p><div id="navigation"><h2>Navigation</h2><p>Steer by the stars.</p></div>'
    assert shown(body)[1:] == ["## Navigation", "Steer by the stars."]


def test_wrapper_named_like_furniture_is_kept():
    assert shown(f'<div class="sticky-footer"><p>{TEXT}</p></div>') == [TEXT]


def test_text_outside_main_is_kept():
    assert shown("<div>Sale!</div><h1>Hours</h1><main><p>We open at nine each day.</p></main>") == [
        "Sale!",
        "# Hours",
        "We open at nine each day.",
    ]


@pytest.mark.parametrize(
    "body", ['<nav>Home</nav><div id="root"></div>', "<noscript>Please enable JavaScript.</noscript>"]
)
def test_page_that_scripts_fill_says_so(body):
    document = read(body + '<script src="app.js"></script>')
    assert document.coverage.status == "shallow"
    assert "without its scripts" in document.markdown()


def test_short_page_with_a_script_is_complete():
    assert shown('<p>We teach JavaScript.</p><script src="count.js"></script>') == ["We teach JavaScript."]


POST = STORY + '<meta property="article:published_time" content="2026-03-04">'
SITE_TOP = f'<nav><ul>{LINKS}</ul></nav><div class="cookie-banner">We use cookies. <button>Fine</button></div>'
SITE_FOOT = f"<footer><div><h4>About</h4><ul>{LINKS}</ul></div><p>© 2026 The Mill</p></footer>"
RECORDS = {
    "a bill's head and foot": (
        '<header><h2>Bill 17</h2><p>To Ann</p></header><p>Flour</p><div class="bill-footer">Due: 9.00</div>'
        '<footer>Ask <a href="mailto:a@b.c">us</a></footer>',
        ["## Bill 17", "To Ann", "Flour", "Due: 9.00", "Ask [us](mailto:a@b.c)"],
    ),
    "what lies outside main": (
        f'<div class="masthead">Overdue</div><main><p>{TEXT}</p></main><aside>Pay by Friday</aside>',
        ["Overdue", TEXT, "Pay by Friday"],
    ),
    "a status among links": (
        '<header><p>Refunded</p><p><a href="/p">Print this page</a> <a href="/d">Download it</a></p></header><p>Flour',
        ["Refunded", "Flour"],
    ),
    "a figure in a navigation bar": (
        "<nav><p>Balance £1,204.10</p><button>Menu</button></nav><p>May</p>",
        ["Balance £1,204.10", "May"],
    ),
    "an open dialog": ("<p>Orders</p><dialog open>Paid</dialog><dialog>Sure?</dialog>", ["Orders", "Paid"]),
    "a copyright line with a number": ("<p>Tea</p><footer>© Mill, VAT 998877</footer>", ["Tea", "© Mill, VAT 998877"]),
    "a total apart from long terms": (
        f'<article><h1>Bill</h1><time datetime="2026">May</time><div>Total £570</div>'
        f"<div><p>{TEXT}<p>{TEXT}</div></article>",
        ["# Bill", "May", "Total £570", TEXT, TEXT],
    ),
    "a contract's parties and signatures": (
        f"<div>Between Ann and Bob</div><div>{f'<p>{TEXT}</p>' * 6}</div><div>Signed by both</div>",
        ["Between Ann and Bob", *[TEXT] * 6, "Signed by both"],
    ),
    "a ticket's comments": (
        f"<dl><dt>State<dd>Open<dt>Owner<dd>Ann</dl>{f'<p>{TEXT}</p>' * 4}"
        '<div class="comments"><div class="comment">Mended.</div></div>',
        ["**State**", "Open", "**Owner**", "Ann", *[TEXT] * 4, "Mended."],
    ),
}


@pytest.mark.parametrize("head", ["", STORY], ids=["undeclared", "called an article"])
@pytest.mark.parametrize(("body", "blocks"), RECORDS.values(), ids=RECORDS)
def test_page_that_is_no_article_loses_only_the_site_around_it(body, blocks, head):
    assert shown(body, head) == blocks
    assert shown(SITE_TOP + body + SITE_FOOT, head) == blocks


ASIDES = {
    "a warning": ('<aside class="warning">Keep off the dam</aside>', ["Keep off the dam"]),
    "an aside without a name": ("<aside>The wheel is of oak.</aside>", ["The wheel is of oak."]),
    "a disclaimer": ('<div class="disclaimer">Not audited</div>', ["Not audited"]),
    "a correction": ("<footer><p>Correction: it was Tuesday</p></footer>", ["Correction: it was Tuesday"]),
    "a banner that warns": (
        '<div class="banner"><h4>Danger</h4><p>Deep water</p></div>',
        ["#### Danger", "Deep water"],
    ),
    "a table": ("<table><tr><th>a<th>b<tr><td>1<td>2</table>", ["| a | b |\n| --- | --- |\n| 1 | 2 |"]),
    "teasers": (f"<aside><ul>{LINKS}</ul></aside>", []),
    "an appeal": ("<aside>Our newsletter comes out on Fridays.</aside>", []),
    "a pull quote": ("<aside>“Its first flour in forty years”</aside>", []),
}


@pytest.mark.parametrize(("aside", "blocks"), ASIDES.values(), ids=ASIDES)
def test_article_keeps_the_asides_that_are_content(aside, blocks):
    text = f"<p>{TEXT}</p>" * 3
    for body in (f"<div>{text}{aside}</div>", f"<div>{text}</div>{aside}"):
        assert shown(f"<article><h1>Mill</h1>{body}</article>{SITE_FOOT}", POST) == ["# Mill", *[TEXT] * 3, *blocks]


def test_correction_outside_the_article_is_kept_and_the_sites_disclaimer_is_not():
    foot = '<footer><p>Correction: it was Tuesday.</p><p class="disclaimer">We vouch for nothing.</p></footer>'
    assert shown(f"<article><p>{TEXT}</p><p>{TEXT}</p></article>{foot}", POST)[2:] == ["Correction: it was Tuesday."]


def test_article_labels_its_hidden_text_and_keeps_its_ticks():
    body = f"<p>{TEXT}</p><p hidden>The miller is to be praised.</p><label><input type=checkbox checked> Rye</label>"
    assert shown(f"{body}<p>{TEXT}</p>", POST)[1:3] == ["[hidden: The miller is to be praised.]", "☒ Rye"]


SHORT = "Die Gezeitenmühle hat am Montag zum ersten Mal seit vierzig Jahren wieder Mehl gemahlen, sagt sie."
STORY_TEXT = f"<p>{SHORT}</p>" * 3
ABOUT = "<p>Der Bote erscheint seit hundert Jahren an jedem Werktag und berichtet aus allen Dörfern an der Küste.</p>"
SHARE_BAR = """<div><h4>Teilen</h4><a href="https://a.example/sharer.php?u=x"><img src=a.png alt=A></a>
    <a href="whatsapp://send?text=x">B</a></div>"""
CONSENT = f"""<div style="position:fixed"><p>Wir verwenden Cookies, um Inhalte und Anzeigen auf Sie abzustimmen und die
    Zugriffe zu zählen. {SHORT}</p><button>Gut</button></div>"""
UNNAMED_BOXES = {
    "share bar": SHARE_BAR,
    "poll": """<div><h3>Umfrage</h3><p>Soll die Gemeinde die Mühle im nächsten Jahr zahlen?</p>
        <ul><li><input type=radio name=a> Ja<li><input type=radio name=a> Nein</ul><button>Los</button></div>""",
    "cookie notice": CONSENT,
    "site footer": f"<div>{ABOUT * 2}<a href=/a>A</a> <a href=/b>B</a> <a href=/c>C</a><p>© 2026</div>",
    "label of a list of links": f"<div><div>Mehr zum Thema</div><div><ul>{LINKS}</ul></div></div>",
    "cards": f"<div>{f'<div class=k><a href=/k>Das Hochwasser geht zurück</a>{ABOUT}</div>' * 4}</div>",
}


@pytest.mark.parametrize("box", UNNAMED_BOXES)
def test_short_story_loses_the_boxes_beside_it_whatever_their_names(box):
    body = f"<h1>Mühle</h1><div>{STORY_TEXT}</div>{UNNAMED_BOXES[box]}"
    assert shown(body, POST) == ["# Mühle", *[SHORT] * 3]


@pytest.mark.parametrize("story", ["<div><h1>Mühle</h1>{}</div>", "<h1>Mühle</h1><div itemprop=articleBody>{}</div>"])
def test_short_story_is_found_by_its_headline_or_its_markup(story):
    assert shown(f"{story.format(STORY_TEXT)}<div>{ABOUT * 3}</div>", POST) == ["# Mühle", *[SHORT] * 3]


def test_any_page_loses_a_share_bar_and_a_cookie_notice_and_keeps_its_form():
    form = "<form><input type=radio> Roggen <input type=radio> Weizen <button>Kaufen</button></form>"
    assert shown(f"{STORY_TEXT}{form}{SHARE_BAR}{CONSENT}") == [*[SHORT] * 3, "○ Roggen ○ Weizen Kaufen"]


def test_recipe_for_cookies_is_no_cookie_notice():
    recipe = "<div><p>Bake the cookies for twelve minutes, until they are brown.</p><button>Print</button></div>"
    assert shown(STORY_TEXT + recipe)[3] == "Bake the cookies for twelve minutes, until they are brown."


def test_signed_story_that_can_be_shared_is_an_article_without_saying_so():
    story = f"<div><p>Start › Dorf</p><h1>Mühle</h1><p class=author>Ann</p>{STORY_TEXT}{SHARE_BAR}</div>"
    assert shown(f"<nav><ul>{LINKS * 6}</ul></nav>{story}<div>Wetter: Regen</div>") == ["# Mühle", *[SHORT] * 3]


def test_dated_page_that_can_be_shared_keeps_its_particulars():
    event = f"<h1>Fest</h1><p>März 4, 2026</p>{SHARE_BAR}<div class=entry-content>{STORY_TEXT}</div><p>Saal 4</p>"
    assert shown(f"<nav><ul>{LINKS * 6}</ul></nav>{event}") == ["# Fest", "März 4, 2026", *[SHORT] * 3, "Saal 4"]


def test_words_beside_a_link_that_shares_stay():
    assert shown(f'<div><p>Bill for Ann</p><a href="mailto:?body=x">Mail</a></div>{STORY_TEXT}')[:2] == [
        "Bill for Ann",
        SHORT,
    ]


def test_dated_posts_of_a_thread_keep_their_authors():
    posts = f"<div class=post><div class=author>Ann</div><p>{SHORT}</p></div>" * 3
    assert shown(f"<nav><ul>{LINKS * 6}</ul></nav><h1>Mühle</h1>{posts}{SHARE_BAR}") == ["# Mühle", *["Ann", SHORT] * 3]


_REPORT = "The harbour board agreed to dredge the channel before the winter storms arrive, its chair said on Tuesday."
_MENU = "<nav>" + "".join(f'<a href="/s{n}">Section {n}</a>' for n in range(35)) + "</nav>"


def _paragraphs_of(body):
    return unabridged.extract(f"<!DOCTYPE html><body>{_MENU}{body}".encode()).markdown().strip().split("\n\n")


@pytest.mark.parametrize("address", ["https://chat.example/send?phone=4412&text=Hi", "tg://resolve?domain=port"])
def test_link_to_write_to_someone_is_no_share_button(address):
    found = _paragraphs_of(f'<h1>Contact</h1><p>{_REPORT}</p><div><a href="{address}">Harbour office</a></div>')
    assert found[:3] == ["# Contact", _REPORT, f"[Harbour office]({address})"]


def test_signed_page_that_declares_no_article_keeps_its_further_sections():
    text = f"<p>{_REPORT}</p>" * 8
    post = f'<div class="post-content"><h1>Dredging</h1><p class="byline">By Ann Lee</p>{text}</div>'
    found = _paragraphs_of(f"{post}<section><h2>Terms</h2><p>{_REPORT}</p></section>")
    assert found[10:12] == ["## Terms", _REPORT]
