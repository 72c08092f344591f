import os

import pytest
from hypothesis import HealthCheck, settings

from builders import servers

os.environ["AWS_EC2_METADATA_DISABLED"] = "true"  # or botocore asks a metadata address for keys

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("EXAMPLES", "100")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_folders(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(name, os.path.join(os.environ["XDG_CACHE_HOME"], name))


@pytest.fixture
def web():
    with servers.web_server() as site:
        yield site


@pytest.fixture(scope="session")
def s3_server():
    with servers.s3_server() as server:
        yield server


@pytest.fixture
def bucket(s3_server, monkeypatch):
    """An empty bucket on loopback, which the environment leads to."""
    made = servers.Bucket(*s3_server)
    for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
        monkeypatch.delenv(name)
    for name, value in {**made.environment, "AWS_CONFIG_FILE": os.devnull}.items():
        monkeypatch.setenv(name, value)
    return made
