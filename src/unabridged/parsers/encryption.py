"""Decrypts Office files that have a password ([MS-OFFCRYPTO])."""

import io
from collections.abc import Callable
from typing import Any

from unabridged.errors import DamagedError, EncryptedError, UnsupportedError, locked
from unabridged.parsers.ole import OLE_SIGNATURE, CompoundFile
from unabridged.source import Source

# Excel and PowerPoint encrypt with these when a file is only protected against changes ([MS-OFFCRYPTO] 2.4.2.3).
_DEFAULT_PASSWORDS = {"encrypted": "VelvetSweatshop", "xls": "VelvetSweatshop", "ppt": "/01Hannes Ruescher/01"}
_SAVE_A_COPY = "Open it in its own program, and save a copy without protection."

_MOST_SPINS = 10_000_000  # 2.3.4.10
_FILE_PASS, _WRITE_PROTECT = b"\x2f\x00", b"\x86\x00"


def decrypted(source: Source, kind: str) -> Source | None:
    """The decrypted file, or None if it is not encrypted. Raises `EncryptedError` if no password fits."""
    if not source.head.startswith(OLE_SIGNATURE):
        return None
    compound = source.shared(CompoundFile)
    if not _IS_ENCRYPTED[kind](compound):
        return None
    if kind == "encrypted" and "EncryptionInfo" not in compound:
        raise EncryptedError(f"the file is protected by rights management, which no password opens. {_SAVE_A_COPY}")
    given = source.options.password
    for password in filter(None, (given, _DEFAULT_PASSWORDS.get(kind))):
        if (data := _decrypt(source, kind, password)) is not None:
            return source.inner(data, source.name)
    raise locked("the file", given)


def _decrypt(source: Source, kind: str, password: str) -> bytes | None:
    """The decrypted bytes, or None if the password is wrong."""
    import msoffcrypto
    from msoffcrypto import exceptions

    plain = io.BytesIO()
    stored = io.BytesIO(source.whole())
    try:
        file: Any = msoffcrypto.OfficeFile(stored)
        if kind == "encrypted" and file.type == "agile":
            if (key := _agile_key(file.info, password)) is None:
                return None
            file.load_key(secret_key=key)
        else:
            file.load_key(password=password, **({"verify_password": True} if kind == "encrypted" else {}))
        file.decrypt(plain)
    except exceptions.InvalidKeyError:
        return None
    except exceptions.DecryptionError as error:
        raise UnsupportedError(
            f"the file is encrypted in a way that can't be read ({error}). {_SAVE_A_COPY}"
        ) from error
    except Exception as error:  # the library fails on broken headers in many ways
        raise DamagedError(f"it is encrypted, and can't be decrypted ({error})") from error
    return plain.getvalue()


def _agile_key(info: dict[str, Any], password: str) -> bytes | None:
    """The key of agile encryption (2.3.4.11 and 2.3.4.13), or None if the password is wrong.

    msoffcrypto's own derivation does not pad a hash that is shorter than the key, as SHA-1 is for AES-256.
    """
    import hashlib

    from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

    salt, size = info["passwordSalt"], info["passwordKeyBits"] // 8
    digest = getattr(hashlib, info["passwordHashAlgorithm"].lower())
    if info["spinValue"] > _MOST_SPINS:
        raise ValueError(f"its key takes {info['spinValue']:,} rounds")
    hashed = digest(salt + password.encode("utf-16-le")).digest()
    for spin in range(info["spinValue"]):
        hashed = digest(spin.to_bytes(4, "little") + hashed).digest()

    def unlocked(field: str, block_key: str) -> bytes:
        key = digest(hashed + bytes.fromhex(block_key)).digest().ljust(size, b"\x36")[:size]
        return Cipher(algorithms.AES(key), modes.CBC(salt[:16])).decryptor().update(info[field])

    verifier = digest(unlocked("encryptedVerifierHashInput", "fea7d2763b4b9e79")[: len(salt)]).digest()
    if not unlocked("encryptedVerifierHashValue", "d7aa0f6d3061344e").startswith(verifier):
        return None
    return unlocked("encryptedKeyValue", "146e0be7abacd0d6")[:size]


def _head(compound: CompoundFile, *streams: str) -> bytes:
    return next((compound.read(stream, 64) for stream in streams if stream in compound), b"")


def _word(compound: CompoundFile) -> bool:
    return bool(int.from_bytes(_head(compound, "WordDocument")[11:12]) & 1)  # [MS-DOC] 2.5.2, fEncrypted


def _excel(compound: CompoundFile) -> bool:
    head = _head(compound, "Workbook", "Book")
    after_bof = head[4 + int.from_bytes(head[2:4], "little") :]
    return after_bof.removeprefix(_WRITE_PROTECT + b"\0\0").startswith(_FILE_PASS)  # [MS-XLS] 2.1.7.20.3


def _powerpoint(compound: CompoundFile) -> bool:
    return _head(compound, "Current User")[12:16] == b"\xdf\xc4\xd1\xf3"  # [MS-PPT] 2.3.2, headerToken


_IS_ENCRYPTED: dict[str, Callable[[CompoundFile], bool]] = {
    "encrypted": lambda compound: True,
    "doc": _word,
    "xls": _excel,
    "ppt": _powerpoint,
}
