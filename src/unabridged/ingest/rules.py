"""The rules that exclude files from a run, such as lock files and caches. An excluded file is recorded, not read."""

import fnmatch
import os
import re
from collections.abc import Callable, Iterable, Sequence
from typing import IO

from unabridged.detect import credentials
from unabridged.errors import UsageError
from unabridged.kinds import KINDS

CREDENTIALS, LINK, SPECIAL, STORE = "credentials", "link", "special-file", "store"
GENERATED_JSON, MINIFIED, SOURCE_MAP, PLACEHOLDER = "generated-json", "minified", "source-map", "placeholder"

#: A pattern that ends in a slash matches folders only.
BY_NAME = {
    "version-control": ".git .hg/ .svn/ .bzr/ .jj/",
    "dependencies": "node_modules/ bower_components/ .venv/ site-packages/ .yarn/ .terraform/ .pnp.cjs",
    "cache": """
        __pycache__/ .mypy_cache/ .pytest_cache/ .ruff_cache/ .hypothesis/ .tox/ .nox/ .gradle/ .next/ .nuxt/
        .parcel-cache/ .ipynb_checkpoints/ *.pyc *.pyo
    """,
    "lock-file": """
        *.lock *.lockb *.lockfile package-lock.json npm-shrinkwrap.json packages.lock.json pnpm-lock.yaml go.sum
        go.work.sum Package.resolved .terraform.lock.hcl pylock.toml pylock.*.toml conda-lock.yml ~$* .~lock.*#
    """,
    MINIFIED: "*.min.js *.min.mjs *.min.cjs *.min.css *.bundle.js *.chunk.js *.chunk.css",
    SOURCE_MAP: "*.js.map *.mjs.map *.cjs.map *.css.map *.ts.map",
    GENERATED_JSON: """
        *.min.json *.generated.json *.gen.json *.tsbuildinfo *.deps.json *.nft.json project.assets.json
        asset-manifest.json coverage-final.json compile_commands.json .eslintcache
    """,
    "system-file": ".DS_Store ._* __MACOSX/ .Trash-*/ .Trashes/ $RECYCLE.BIN/ Thumbs.db desktop.ini",
    PLACEHOLDER: ".gitkeep .keep py.typed",
}

#: The rule that may hold for a file with this suffix, which the shape of its first bytes settles.
_BY_SHAPE = {"json": GENERATED_JSON, "map": SOURCE_MAP, **dict.fromkeys(("js", "mjs", "cjs", "css"), MINIFIED)}
_HEAD_BYTES = 32 * 1024

#: Minified code has lines of this many bytes on average, and is at least as long. People's lines have about 40.
_MINIFIED_LINE_BYTES = 500
_OPENING_BYTES = 1024
#: An object's first members, as far as they are plain values.
_MEMBERS = rb'(?:\xef\xbb\xbf)?\s*\{(?:\s*"[^"]*"\s*:\s*(?:"(?:[^"\\]|\\.)*+"|[\w.]++)\s*,)*?\s*'
#: Only under a key that is for tools, or marked as a comment. Any other value is the file's data.
_SAYS_GENERATED = re.compile(
    _MEMBERS + rb'(?:"(?:lockfileVersion|@generated)"\s*:|"[_$]+generated_*"\s*:\s*true'
    rb'|"(?:[_$]+(?:comment|readme|note|warning)_*|//)"\s*:[\s\[]*"[^"]*(?:auto(?:matically)?[- ]?|@)generated)',
    re.IGNORECASE,
)


class Rules:
    """The built-in rules for leaving files out, with the user's patterns.

    `exclude` adds patterns. `include` takes patterns and the names of rules, and outranks all exclusion. Credentials
    are the exception: a pattern lets them in only if it is meant for them.
    """

    def __init__(self, exclude: Sequence[str] = (), include: Sequence[str] = ()) -> None:
        if any(not pattern.strip("/ ") for pattern in (*exclude, *include)):
            raise UsageError("a pattern to exclude or include is empty. Write one such as '*.log' or 'drafts/'.")
        self._off = frozenset(include) & {*BY_NAME, LINK, CREDENTIALS}
        included = [pattern for pattern in include if pattern not in self._off]
        self._included = _Patterns(included)
        self._included_credentials = _Patterns(filter(credentials.are_meant_by, included))
        rules = {f"exclude:{pattern}": [pattern] for pattern in exclude}
        rules |= {name: patterns.split() for name, patterns in BY_NAME.items() if name not in self._off}
        self._rules = {name: _Patterns(patterns) for name, patterns in rules.items()}
        self._any = _Patterns(pattern for patterns in rules.values() for pattern in patterns)

    def by_name(self, path: str, *, folder: bool) -> str | None:
        if not folder and credentials.by_name(path) and self.holds(CREDENTIALS, path):
            return CREDENTIALS
        if not self._any.match(path, folder) or self._included.match(path, folder):
            return None
        return next(name for name, patterns in self._rules.items() if patterns.match(path, folder))

    def by_content(self, path: str, size: int, file: IO[bytes]) -> str | None:
        for rule in self.suspected(path, size):
            file.seek(0)
            if credentials.by_content(path, file) if rule == CREDENTIALS else _SHAPES[rule](file.read(_HEAD_BYTES)):
                return rule
        return None

    def is_on(self, rule: str) -> bool:
        return rule not in self._off

    def holds(self, rule: str, path: str) -> bool:
        """Whether a rule is switched on, and no `include` pattern exempts this path from it."""
        included = self._included_credentials if rule == CREDENTIALS else self._included
        return self.is_on(rule) and not included.match(path, folder=False)

    def suspected(self, path: str, size: int) -> list[str]:
        """The rules that may exclude this file, depending on its content."""
        suffix = os.path.splitext(path)[1][1:].lower()
        shape = PLACEHOLDER if not size and KINDS["code"].has_suffix(suffix) else _BY_SHAPE.get(suffix)
        return [rule for rule in (CREDENTIALS, shape) if rule and self.holds(rule, path)]


def _is_minified(head: bytes) -> bool:
    return len(head) >= _MINIFIED_LINE_BYTES * (max(head.count(b"\n"), head.count(b"\r")) + 1)


def _is_source_map(head: bytes) -> bool:
    # ECMA-426: an object whose version is 3, with sources and mappings.
    return bool(re.search(rb'"version"\s*:\s*3\b', head) and re.search(rb'"(?:sources|mappings)"\s*:', head))


def _is_generated_json(head: bytes) -> bool:
    return bool(_SAYS_GENERATED.match(head[:_OPENING_BYTES]))


_SHAPES: dict[str, Callable[[bytes], bool]] = {
    MINIFIED: _is_minified,
    SOURCE_MAP: _is_source_map,
    GENERATED_JSON: _is_generated_json,
    PLACEHOLDER: lambda head: not head,
}


class _Patterns:
    """Shell patterns. One without a slash matches a name, and one with a slash the end of the absolute path."""

    def __init__(self, patterns: Iterable[str]) -> None:
        written = [pattern.replace(os.sep, "/").removeprefix("./") for pattern in patterns]
        self._for_folders = self._compiled([pattern.removesuffix("/**").rstrip("/") for pattern in written])
        self._for_files = self._compiled([pattern for pattern in written if not pattern.endswith("/")])

    def match(self, path: str, folder: bool) -> bool:
        names, paths = self._for_folders if folder else self._for_files
        path = path.replace(os.sep, "/")
        return bool(names.match(path.rpartition("/")[2]) or paths.match(path))

    @staticmethod
    def _compiled(patterns: Sequence[str]) -> tuple[re.Pattern[str], re.Pattern[str]]:
        # A star matches slashes too, so `**/` has nothing to add.
        plain = [pattern.removeprefix("**/").replace("/**/", "/*") for pattern in patterns]
        names = [pattern for pattern in plain if "/" not in pattern]
        paths = [each if os.path.isabs(each) or "://" in each else f"*/{each}" for each in plain if "/" in each]
        return _any_of(names), _any_of(paths)


def _any_of(patterns: Sequence[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, patterns)) or "(?!)")
