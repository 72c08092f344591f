"""What a URL names, and its identity: the URL without its credentials. Nothing here uses the network."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeGuard

#: What fsspec takes to make a file system: keys, an endpoint, headers.
StorageOptions = Mapping[str, Any]

WEB = ("http", "https")

# Patterns are compiled on first use, so that reading a local file does not wait for them.
_PROTOCOL = r"[A-Za-z][A-Za-z0-9+.-]+"  # one letter is a drive
_START = rf"(?:{_PROTOCOL}::)*{_PROTOCOL}://"
#: Protocols in which what stands before an "@" is a repository, and no login.
_NO_LOGIN = ("git", "github")
#: A login ends at the host's "@". An unescaped password may hold a "/", which shows since no port is before it.
_LOGIN = r"([^/?#]*)@|(?!arn:|[^@]*::\w+://)([^/?#:@\[]+:(?!\d*(?:[/?#]|$))[^@]*)@"

_SECRET = (
    r"x-(amz|goog|oss)-.*|(.*[-_.])?(sig|auth|authorization|jwt|hmac|pwd|sas)|tempauth|hdnts"
    r"|_*(.*(access|auth|api|bearer|refresh|security|session|private|csrf)[-_]?|id[-_]?)?token_*"
    r"|.*(secret|signature|password|passwd|credentials?|(api|access|auth|secret|private|subscription)[-_]?key)_*"
    r"|.*access[-_]?(key[-_]?)?id|jsessionid|phpsessid|rlkey|resourcekey"
)
#: What comes with a signature and changes with it: that of S3's version 2, CloudFront, Azure and OAuth 1.
_WITH_SIGNATURE = (
    r"expires?|expiry|exp|policy|key-pair-id|keyname|nonce|oauth_.*"
    r"|s[veptsi]|s(r|rt|pr|ip|dd|es|cid|[au]?oid)|sk(oid|tid|t|e|s|v)"
)
#: These may be a secret or may name the file, so a digest stands for the value.
_MAYBE_SECRET = r"key|code|(.*[-_.])?(pass|session|sid|ticket)|.*token_*|.*sess(ion)?[-_]?id"
_DIGEST = r"~[0-9a-f]{16}"


def is_url(given: object) -> TypeGuard[str]:
    """Whether this is a string that starts with `protocol://` and names no local file. A `Path` never is."""
    return isinstance(given, str) and "://" in given and bool(re.match(_START, given)) and not os.path.lexists(given)


def identity(given: str) -> str:
    """A URL without its credentials, which is safe to show and to store. A local path comes back as it is."""
    return Url.parse(given).identity if is_url(given) else given


@dataclass(frozen=True)
class Url:
    """A URL in its parts. Only on the web do "?", "#" and "%" mean anything: elsewhere they are part of a key."""

    protocol: str
    #: "user:password", as it was written.
    login: str = field(repr=False)
    #: The host or bucket, and all after it.
    place: str = field(repr=False)

    @classmethod
    def parse(cls, text: str) -> "Url":
        protocol, _, place = text.partition("://")
        protocol, login = protocol.lower(), ""
        if protocol not in _NO_LOGIN and (found := re.match(_LOGIN, place)):
            written = found[1] or found[2] or ""
            if protocol in WEB or ":" in written:  # Azure writes container@account
                login, place = written, place[found.end() :]
        if protocol == "memory":
            place = place.lstrip("/")
        protocol = "s3" if protocol == "s3a" else protocol
        return cls(protocol, login, _web_place(protocol, place) if protocol in WEB else place)

    @property
    def whole(self) -> str:
        """The URL with its credentials."""
        return f"{self.protocol}://{self.login}{'@' if self.login else ''}{self.place}"

    @property
    def identity(self) -> str:
        path, mark, query = self.place.partition("?")
        if self.protocol in WEB:
            path = re.sub(r"(?i);jsessionid=[^/;]*", "", path)
            query = "&".join(map(_masked, _without_secrets(query.split("&"))))
            return f"{self.protocol}://{path}{'?' if query else ''}{query}"
        path = re.sub(r"(?<=://)[^/@]*@", "", path) if "::" in path else path  # the logins of a chain
        return f"{self.protocol}://{path}{mark}{'&'.join(map(_masked, query.split('&')))}"

    @property
    def name(self) -> str:
        """The file's name: the last step of the path."""
        from urllib.parse import unquote

        path = self.identity.partition("://")[2]
        if self.protocol in WEB:
            path = unquote(path.partition("?")[0])
        return path.rpartition("/")[2]


def _web_place(protocol: str, place: str) -> str:
    """One spelling for a web address (RFC 3986, 6.2). What is escaped stays as it is, since a signature covers it."""
    from urllib.parse import quote

    host, *rest = re.split(r"(?=[/?])", place.partition("#")[0], maxsplit=1)
    host = host.lower().removesuffix(":80" if protocol == "http" else ":443")
    path = re.sub(r"%(?![0-9A-Fa-f]{2})", "%25", "".join(rest))
    return host + "/" + quote(os.fsencode(path.removeprefix("/")), safe="%/?:@!$&'()*+,;=[]")


def _name(parameter: str) -> str:
    from urllib.parse import unquote

    return unquote(parameter.partition("=")[0]).lower()


def _without_secrets(parameters: list[str]) -> list[str]:
    kept = [each for each in parameters if not re.fullmatch(_SECRET, _name(each))]
    if any(_name(each).endswith(("sig", "signature", "hmac")) for each in parameters):
        return [each for each in kept if not re.fullmatch(_WITH_SIGNATURE, _name(each))]
    return kept


def _masked(parameter: str) -> str:
    written, _, value = parameter.partition("=")
    name = _name(parameter)
    if not value or re.fullmatch(_DIGEST, value) or not re.fullmatch(f"{_MAYBE_SECRET}|{_SECRET}", name):
        return parameter
    import hashlib

    return f"{written}=~{hashlib.sha256(os.fsencode(value)).hexdigest()[:16]}"
