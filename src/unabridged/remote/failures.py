"""Our errors for what goes wrong with a server. A library's own words may hold credentials, so none is passed on."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import responses

from unabridged.errors import Option, Remedy, RemoteError, RemoteFailure, UnabridgedError

_CHECK_CREDENTIALS = "Check the credentials, and that they have not expired."


def gone(detail: str = "") -> RemoteError:
    return RemoteError(f"there is no such file{detail and f' ({detail})'}. Check the URL.", failure=RemoteFailure.GONE)


def changed() -> RemoteError:
    return RemoteError("the file changed while it was being read. Read it again.", failure=RemoteFailure.CHANGED)


def cut_short(detail: str = "") -> RemoteError:
    return RemoteError(f"the download was cut short{detail}. Try again.", failure=RemoteFailure.CUT_SHORT)


def not_a_file() -> RemoteError:
    return RemoteError("this is a folder. Name a file in it.")


def refusal(status: int, code: str = "") -> RemoteError:
    """The error for an HTTP status, and for S3's `code` with it. Only the caller knows whether a 404 means gone."""
    answer = f"{status} {code if re.fullmatch('[A-Za-z]{1,40}', code) else responses.get(status, '')}".rstrip()
    if status in (401, 403, 407):
        return RemoteError(f"the server denied access ({answer}). {_CHECK_CREDENTIALS}", failure=RemoteFailure.DENIED)
    if status >= 500 or status in (408, 429):
        return RemoteError(f"the server failed ({answer}). Try again later.", failure=RemoteFailure.SERVER)
    return RemoteError(f"the server answered {answer}. Check the URL and the options.")


@contextmanager
def translated(seconds: int) -> Iterator[None]:
    """A context that lets out only our own errors, with no other chained to them. `seconds` is the time allowed."""
    try:
        yield
    except Exception as error:
        ours = error if isinstance(error, UnabridgedError) else _translate(error, seconds)
        try:
            raise ours from None
        finally:
            ours.__context__ = None


def _causes(error: BaseException) -> list[BaseException]:
    chain = [error]
    while (cause := chain[-1].__cause__) and cause not in chain:
        chain.append(cause)
    return chain


def _translate(error: Exception, seconds: int) -> RemoteError:
    causes = _causes(error)
    # By name, since the libraries that define these classes may not be installed.
    kinds = {kind.__name__ for cause in causes for kind in type(cause).__mro__}
    if kinds & {"TimeoutError", "ReadTimeoutError", "ConnectTimeoutError"}:
        message = (
            f"the server timed out: it sent too little in {seconds} s. "
            "Try again, or wait longer: --limit network_seconds=N, or Limits(network_seconds=N)."
        )
        return RemoteError(message, failure=RemoteFailure.TIMEOUT, remedy=Remedy(Option.LIMIT, "network_seconds"))
    if kinds & {"ClientPayloadError", "IncompleteReadError", "ResponseStreamingError", "EOFError"}:
        return cut_short()
    if kinds & {"NoCredentialsError", "PartialCredentialsError"}:
        message = "no credentials were found. Set them, or for a public bucket set FSSPEC_S3_ANON=true."
        return RemoteError(message, failure=RemoteFailure.DENIED)
    if "SSLError" in kinds:
        message = "no secure connection could be made. Check the server's certificate."
        return RemoteError(message, failure=RemoteFailure.UNREACHABLE)
    number = next((cause.errno for cause in causes if isinstance(cause, OSError) and cause.errno), 0)
    detail = os.strerror(number) if isinstance(number, int) and number > 0 else type(error).__name__
    if kinds & {"ConnectionError", "ClientConnectionError", "ConnectionClosedError", "gaierror"}:
        message = f"the connection to the server failed ({detail}). Check the address and the network."
        return RemoteError(message, failure=RemoteFailure.UNREACHABLE)
    if isinstance(error, PermissionError):
        return RemoteError(f"access was denied. {_CHECK_CREDENTIALS}", failure=RemoteFailure.DENIED)
    return RemoteError(f"it can't be fetched ({detail}). Check the URL and the options.")
