"""Notices a page that is an empty shell until a browser runs its scripts."""

import re
from collections.abc import Sequence

from selectolax.lexbor import LexborHTMLParser

from unabridged.model import BODY, Block, Gap, Omission, Reason, Text, Unit, descend

# A page that shows more characters than this has content of its own.
_SHELL_TEXT = 200
_PROGRAMS = "script[src], script[type=module], script:not([type]), script[type*=javascript]"
# Where the common frameworks put the page that they build.
_MOUNT_POINTS = "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, #swagger-ui, app-root, redoc, main, [ng-view]"
_WAITING = re.compile(
    r"(?:enable|requires?|needs?|turn on|without) javascript|javascript (?:is |must be )?(?:required|disabled|enabled)"
    r"|loading\W*$",
    re.IGNORECASE,
)


def script_gaps(document: LexborHTMLParser, blocks: Sequence[Block]) -> list[Gap]:
    shown = ""
    for block in descend(block for block in blocks if block.role is BODY):
        shown += block.text if isinstance(block, Text) else ""
        if len(shown) > _SHELL_TEXT:
            return []
    if not document.css_first(_PROGRAMS):
        return []
    is_unfilled = any(
        not mount.text(strip=True) and not mount.css_first("img") for mount in document.css(_MOUNT_POINTS)
    )
    if not (is_unfilled or _WAITING.search(shown) or not blocks):
        return []
    cause = "the page shows next to nothing without its scripts, which are not run"
    advice = "open it in a browser, save it once it has loaded, and read that file"
    return [Gap(Omission("scripted content", Reason.UNSUPPORTED, 1, Unit.PARTS, cause, advice))]
