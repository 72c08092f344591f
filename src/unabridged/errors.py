"""Every failure that a caller can meet. A message is one line: the cause, then the next step."""


class UnabridgedError(Exception):
    """The base of all failures."""


class InputError(UnabridgedError):
    """There is nothing to read: the file is missing, empty, a folder, or may not be opened."""


class UnsupportedError(UnabridgedError):
    """The bytes are of a kind that has no reader."""


class EncryptedError(UnabridgedError):
    """The file needs a password."""


class DamagedError(UnabridgedError):
    """The bytes break their format. Raised inside a part, it costs that part alone."""


class UnsafeError(UnabridgedError):
    """The file holds something that no honest program writes, such as a DOCTYPE in Office XML."""


class LimitError(UnabridgedError):
    """The file is past one of the `Limits`."""


class UsageError(UnabridgedError, ValueError):
    """An argument makes no sense."""


class AddressError(UsageError, LookupError):
    """The document has no such part or address."""


class CursorError(UsageError):
    """The cursor is malformed, or was made for other bytes or other options."""
