import pytest

from unabridged.remote.urls import Url, identity
from unabridged.remote.web import _entry


@pytest.mark.parametrize("name", ["session", "session_id", "sid", "pageToken", "next_token", "ticket", "pass"])
def test_a_parameter_that_may_name_the_file_keeps_files_apart_and_is_not_shown(name):
    one, other = (identity(f"https://example.org/bills?{name}={value}") for value in ("no117", "no118"))
    assert one != other
    assert "no117" not in one
    assert identity(one) == one


def test_two_spellings_have_one_identity():
    assert identity("memory:///in/a.txt") == identity("memory://in/a.txt") == "memory://in/a.txt"
    assert identity("s3a://b/a.txt") == "s3://b/a.txt"


@pytest.mark.parametrize(("second", "has_version"), [("00", False), ("02", False), ("03", True)])
def test_a_file_that_was_just_modified_has_no_version(second, has_version):
    headers = {"Last-Modified": "Mon, 05 Jan 2026 10:00:00 GMT", "Date": f"Mon, 05 Jan 2026 10:00:{second} GMT"}
    assert bool(_entry(Url.parse("http://example.org/a.txt"), headers).version) is has_version
