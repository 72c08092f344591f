"""Recognizes files of credentials, by name and by content. Every walk of a folder leaves them out by default."""

import codecs
import fnmatch
import os
import re
from typing import IO

from unabridged.model import Omission, OmissionCode, Reason

#: What stands for such a file in an archive or a mail.
OMISSION = Omission(
    "file of credentials", Reason.POLICY, cause="it is left out when a folder is read", code=OmissionCode.CREDENTIALS
)

#: Shell patterns for a file's name, in lower case.
_NAMES = """
    .env .env[._~-]* *.env *.env.local .envrc .flaskenv .dev.vars .secrets
    id_rsa id_dsa id_ecdsa id_ed25519 id_ecdsa_sk id_ed25519_sk ssh_host_*_key
    *.ppk *.p8 *.p12 *.pfx *.jks *.keystore *.keytab *.kdbx
    .netrc _netrc .authinfo .git-credentials .npmrc .pypirc .pgpass pgpass.conf .my.cnf .mylogin.cnf .htpasswd
    .s3cfg .boto rclone.conf .dockercfg kubeconfig *.kubeconfig .vault-token .vault[_-]pass* wp-config.php
    credentials.json .credentials.json *_credentials.json client_secret*.json credentials.tfrc.json
    secrets.json secrets.toml secrets.yaml secrets.yml *.tfstate *.tfvars *.tfvars.json
"""
#: The same, for the end of its path. A star matches slashes too.
_PATHS = """
    .ssh/* .gnupg/* .aws/* .config/gcloud/* .azure/*token* .kube/config .docker/config.json containers/auth.json
    gh/hosts.yml .cargo/credentials* .gem/credentials .composer/auth.json .m2/settings.xml etc/shadow etc/shadow-
"""
#: These are published to show which settings there are.
_TEMPLATES = frozenset({"example", "sample", "template", "dist"})
#: Of files that often hold a key, and are told by their content.
_KEY_SUFFIXES = (".pem", ".key")
_BACKUP = re.compile(r"(?:~|\.(?:bak|backup|old|orig|save))\Z")
_WILDCARD = re.compile(r"[*?\[]")

_NAME = re.compile("|".join(map(fnmatch.translate, _NAMES.split())))
_PATH = re.compile(f"/(?:{'|'.join(map(fnmatch.translate, _PATHS.split()))})")

_HEAD_BYTES = 4096
#: A binary format has a NUL this early, even a tar. Damaged text may have one later.
_SIGNATURE_BYTES = 128
_MAILBOX = re.compile(rb"From \S+ .*\d\d:\d\d")  # RFC 4155
_SEARCHED_BYTES = 1 << 20
# RFC 7468, 10 and 11; RFC 9580, 6.2; and the like labels of OpenSSL, OpenSSH and ssh.com.
_BEGIN = rb"---- ?BEGIN [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)? ?----"
# Before the base64: line ends, also escaped; the quotes and signs of code and comments; and lines such as Proc-Type.
_LEAD = rb"(?:\\{1,2}[rn]|&#\w{1,4};|<br ?/?>|[-\s\"'`+,.\\#>]|[A-Za-z-]{1,20}: [^\n\\]{0,200}){0,200}+"
# A manual shows a key as a row of x's, or as a first line that trails off.
_NO_EXAMPLE = rb"(?![xX]{16})"
_BASE64 = _NO_EXAMPLE + rb"[A-Za-z0-9+/]{40,80}+(?!(?:\\n|\s){0,20}+(?:\.\.\.|\xe2\x80\xa6))"
_AWS_VALUE = rb"[\"']? ?[=:] ?[\"']?" + _NO_EXAMPLE + rb"[A-Za-z0-9+/]{40}(?<!EXAMPLEKEY)"
_JWK = rb'(?s)\A\s*+[{\[](?=.*?"kty"\s*+:\s*+"(?:RSA|EC|OKP|oct)")'
_OPENS_AS_KEY = re.compile(rb"\s*+(?:-?" + _BEGIN + rb"|PuTTY-User-Key-File-\d:)")
#: Each pattern needs the secret itself, so a text that only speaks of keys is read. It runs if its mark is there.
_SECRETS = {
    b"PRIVATE KEY": _BEGIN + _LEAD + _BASE64,
    b'"private_key"': rb'(?s)\A\s*+\{.*?"private_key"\s*+:\s*+"-' + _BEGIN,  # Google's service accounts
    b'"kty"': _JWK + rb'.*?"[dk]"\s*+:\s*+"[\w-]{22}',  # RFC 7518, 6: a private or a symmetric key
    b"AGE-SECRET-KEY-1": rb"AGE-SECRET-KEY-1[0-9A-Z]{58}",
    b"PrivateKey": rb"PrivateKey ?= ?[A-Za-z0-9+/]{43}=",  # WireGuard
    b"client-key-data": rb"client-key-data\"?: \"?[A-Za-z0-9+/]{40}",  # a kubeconfig
    **{name: name + _AWS_VALUE for name in (b"aws_secret_access_key", b"AWS_SECRET_ACCESS_KEY", b"SecretAccessKey")},
    b"Secret access key": rb"\A[^\n]{0,80}Access key ID,Secret access key",  # as AWS's console gives them
}


def by_name(path: str) -> bool:
    path = path.replace("\\", "/").lower()
    name = _BACKUP.sub("", path.rpartition("/")[2])
    if "env" in name and not _TEMPLATES.isdisjoint(re.split("[._-]", name)):
        return False
    return bool(_NAME.match(name) or _PATH.search(f"/{path}"))


def by_content(name: str, file: IO[bytes]) -> bool:
    """Whether a file is text with a private key or the like."""
    file.seek(0)
    head = file.read(_HEAD_BYTES)
    if name.lower().endswith(".key"):  # Keynote's decks have the suffix too, and are zips
        return bool(head) and not head.startswith(b"PK\3\4")
    is_wide = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if (b"\0" in head[:_SIGNATURE_BYTES] and not is_wide) or _MAILBOX.match(head):
        return False  # the members of an archive and the messages of a mailbox are judged one by one
    text = head if len(head) < _HEAD_BYTES else head + file.read(_SEARCHED_BYTES - _HEAD_BYTES)
    text = text.decode("utf-16", "replace").encode() if is_wide else text.removeprefix(codecs.BOM_UTF8)
    found = (re.search(pattern, text) for mark, pattern in _SECRETS.items() if mark in text)
    return bool(_OPENS_AS_KEY.match(text)) or any(found)


def in_file(path: str | os.PathLike[str]) -> bool:
    """Whether a file holds credentials, by its name or its content. One that can't be opened does not."""
    if by_name(os.path.abspath(path)):
        return True
    try:
        with open(path, "rb", buffering=0) as file:
            return by_content(os.fspath(path), file)
    except OSError:
        return False


def are_meant_by(pattern: str) -> bool:
    """Whether a pattern asks for the credentials that it matches, as `.env*` does and `*.json` does not."""
    return not _WILDCARD.search(pattern) or by_name(pattern.replace("*", "")) or pattern.endswith(_KEY_SUFFIXES)
