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


def test_landmarks_are_set_aside_counted_and_shown_with_all():
    document = read("<header>Shop</header><nav>Menu</nav><p>Closed today.</p><footer>Legal</footer>")
    assert document.markdown() == "Closed today.\n"
    assert document.markdown(all=True) == "Shop\n\nMenu\n\nClosed today.\n\nLegal\n"
    assert [(omission.subject, omission.count) for omission in document.coverage.omissions] == [("boilerplate", 13)]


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
    assert shown(f"<p>{TEXT}</p><p>{TEXT}</p>{fold}", STORY)[2:] == ["Is it free?", "[hidden: Yes.]"]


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


def test_heading_above_main_is_kept():
    assert shown("<div>Sale!</div><h1>Hours</h1><main><p>We open at nine each day.</p></main>") == [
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
