import sys

import pytest

from unabridged.plugins import releases

from builders.cluster import Cluster
from builders.plugins import write_plugin

#: It runs each file named *.act as Python, so a test can spell out what a bad reader would do.
ACTOR = """
exec(file.text(), {})
yield Paragraph("done")
"""


@pytest.fixture(scope="package")
def shared_cluster(tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("the cluster's processes are found in /proc")
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


@pytest.fixture
def cluster(shared_cluster):
    return shared_cluster.staffed(2)


@pytest.fixture
def actor(tmp_path):
    """The folder of the active release of that reader."""
    folder = write_plugin(tmp_path / "release", "actor", ACTOR, takes='formats=[Format("act", "an act", [".act"])]')
    releases.seal(str(folder))
    releases.activate("actor", "1.0")
    return folder
