import pytest


@pytest.mark.parametrize("command", [["list"], ["list", "--json"], ["search", "pallets"], ["backlog"], ["retry"]])
def test_a_forgotten_tenant_does_not_pass_for_an_empty_answer(archive, command):
    archive.write({"a.txt": "pallets"})
    archive.ingest(tenant="acme")
    assert archive.command("store", *command)[2] == (
        "the store has no files for tenant default and profile default. Check --tenant and --profile, or ingest some.\n"
    )
    assert "has no files" not in archive.command("store", *command, "--tenant", "acme")[2]


def test_pruning_a_deleted_folder_names_the_way(archive):
    told = "unabridged: docs/gone: there is no such file or folder. Check the path, or prune the folder above it.\n"
    assert archive.command("ingest", "docs/gone", "--prune") == (2, "", told)
