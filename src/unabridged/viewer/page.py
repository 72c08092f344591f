"""The page's HTML: its security policy, its list of parts, and the two sides of each."""

import base64
import hashlib
from collections.abc import Iterator, Sequence
from importlib.resources import files
from itertools import count
from urllib.parse import quote

from unabridged.layout.blocks import label_of
from unabridged.render.phrases import labelled, percent
from unabridged.viewer import markup
from unabridged.viewer.images import PageImage
from unabridged.viewer.losses import Verdict
from unabridged.viewer.markup import text
from unabridged.viewer.sections import BlockEntry, Section

#: The browser lays out so many blocks together, once they are near the screen.
_GROUP = 20
_STEPS = (("loss", "p", "n"), ("part", "[", "]"), ("block", "k", "j"))


def html(title: str, text_name: str, sections: Sequence[Section], verdict: Verdict) -> Iterator[str]:
    style, script = (files(__package__).joinpath(name).read_text("utf-8") for name in ("page.css", "page.js"))
    policy = (
        f"default-src 'none'; img-src data:; style-src {_digest(style)}; script-src {_digest(script)}; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    yield (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{text(title)} · unabridged</title>\n<style>{style}</style></head><body>\n"
        f'<header><h1>{text(title)}</h1><p class="verdict">{_bar(verdict.ratio)} <b>{text(verdict.headline)}</b></p>'
        f'<div class="steps">{"".join(_step(*step) for step in _STEPS)}</div></header>\n'
        f'<nav aria-label="Parts">{"".join(map(_link, sections))}</nav>\n'
        f'<div class="sides"><b>Source</b><b>{text(text_name)}</b><output aria-live="polite"></output></div>\n'
        "<main>" + "".join(f'<p class="summary">{text(line)}</p>' for line in verdict.details)
    )
    for section in sections:
        yield from _section(section)
    yield f"</main>\n<script>{script}</script></body></html>\n"


def _digest(content: str) -> str:
    """The hash source that allows the one inline element with this content (CSP 3, 2.3.1)."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(content.encode()).digest()).decode()}'"


def _step(kind: str, back: str, on: str) -> str:
    buttons = (
        f'<button data-kind="{kind}" data-by="{by}" aria-keyshortcuts="{key}" aria-label="{name} {kind}">'
        f"{arrow} <kbd>{key}</kbd></button>"
        for by, key, name, arrow in ((-1, back, "Previous", "↑"), (1, on, "Next", "↓"))
    )
    return f"<span>{kind}{''.join(buttons)}</span>"


def _bar(ratio: float) -> str:
    return f'<svg class="bar" aria-hidden="true"><line x2="{percent(ratio)}" y1="50%" y2="50%"/></svg>'


def _share(section: Section) -> str:
    return "" if section.ratio is None else f'{_bar(section.ratio)}<span class="share">{percent(section.ratio)}</span>'


def _link(section: Section) -> str:
    losses = len(section.losses) + sum(len(entry.losses) for entry in section.entries)
    tags = {tag.split()[0] for entry in section.entries for tag in entry.tags}
    signs = [f'<b class="count">✕ {losses:,}</b>'] if losses else []
    signs += [_tag(tag) for tag in ("OCR", "hidden") if tag in tags]
    name = f'<span class="name">{text(section.address)}</span>'
    fragment = quote(section.address, errors="replace")
    return f'<a href="#{fragment}">{name}<span>{"".join(signs)}</span>{_share(section)}</a>'


def _tag(tag: str) -> str:
    return f'<span class="tag tag-{tag.split()[0].lower()}">{tag}</span>'


def _section(section: Section) -> Iterator[str]:
    kind = "" if section.kind == section.address else section.kind
    yield (
        f'\n<section class="part{" paged" if section.image else ""}" data-at="{text(section.address)}">'
        f"<h2><span>{text(labelled(section.address, section.label))} <small>{kind}</small></span>"
        f"{_share(section)}</h2>" + "".join(f'<p class="note">{text(note)}</p>' for note in section.notes)
    )
    entries = section.entries
    if section.image:
        yield f'<div class="spread">{_page_image(section, section.image)}<div class="beside">'
        yield "".join(_entry(entry, with_source=False) for entry in entries) + "".join(section.losses) + "</div></div>"
    else:
        for start in range(0, len(entries), _GROUP):
            yield f'<div class="group">{"".join(map(_entry, entries[start : start + _GROUP]))}</div>'
        yield "".join(section.losses)
    yield "</section>"


def _page_image(section: Section, image: PageImage) -> str:
    boxes, order = [], count(1)
    for entry in section.entries:
        if isinstance(entry.block.locator, tuple):
            left, top, right, bottom = entry.block.locator
            kinds = " ".join(["lost"] * entry.is_lost + [f"box-{tag.split()[0].lower()}" for tag in entry.tags])
            boxes.append(
                f'<rect class="{kinds}" data-at="{text(entry.address)}" x="{left - 2:.1f}" y="{top - 2:.1f}" '
                f'width="{right - left + 4:.1f}" height="{bottom - top + 4:.1f}"/>'
            )
            if label := label_of(entry.block):
                place = f'x="{right + 2:.1f}" y="{max(top - 3, 6):.1f}"'
                boxes.append(f'<text class="region" {place}>{next(order)} {label}</text>')
            if entry.is_lost:
                boxes.append(f'<text x="{max(left - 16, 0):.1f}" y="{top + 9:.1f}">✕</text>')
    return (
        f'<figure><img loading="lazy" decoding="async" alt="{text(section.address)}" width="{image.width:.0f}" '
        f'height="{image.height:.0f}" src="{image.url}"><svg aria-hidden="true" preserveAspectRatio="none" '
        f'viewBox="0 0 {image.width:.1f} {image.height:.1f}">{"".join(boxes)}</svg></figure>'
    )


def _entry(entry: BlockEntry, with_source: bool = True) -> str:
    # Beside a page's picture, what is set aside or can't be seen there is spelt out.
    with_source = with_source or bool({"hidden", *markup.SET_ASIDE}.intersection(entry.tags) and not entry.text)
    source = f'<div class="source">{entry.source}</div>' if with_source else ""
    lines = f'<div class="lines">{entry.text}</div>' if entry.text else ""
    lines += '<p class="more">✕ also missing</p>' if entry.continues_loss else ""
    return (
        f'\n<div class="block{" lost" if entry.is_lost else ""}" data-at="{text(entry.address)}">'
        f'<div class="about"><span class="at">{text(entry.address)}</span>{"".join(map(_tag, entry.tags))}</div>'
        f'{source}<div class="text">{lines}{"".join(entry.losses)}</div></div>'
    )
