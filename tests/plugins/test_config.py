import pytest

from unabridged.plugins import Config, load_config


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('reader = ["plain"]', "'reader' is no setting. Write 'readers'."),
        ('command = "cat"', "'command' is no setting. Remove it"),
        ('readers = ["/bin/cat"]', "a path, a module or a command is never taken"),
        ('readers = ["package.module:reader"]', "a path, a module or a command is never taken"),
        ('[[readers]]\nname = "plain"\nexecutable = "cat"', "`readers` must be a list of one or more names"),
        ("readers = []", "`readers` must be a list of one or more names"),
        ('readers = ["plain", "plain@1"]', "lists 'plain' twice"),
        ('readers = ["cat"]', "there is no reader cat. Install or seal it, or choose among: markdown@"),
        ('readers = ["built-in@1"]', "there is no reader built-in@1"),
        ('[ingest]\nreaders = ["plain"]', "Move it to the top"),
        ("readers = [plain]", "not valid TOML"),
    ],
)
def test_bad_config_is_refused_with_the_fix(run, tmp_path, text, message):
    (file := tmp_path / "c.toml").write_text(text)
    status, _, error = run("readers", "--config", file)
    assert (status, error.startswith(f"unabridged: {file}: "), message in error) == (2, True, True)


def test_config_is_the_users_and_never_the_current_folders(tmp_path, monkeypatch, configure):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "unabridged").mkdir()
    for name in ("config.toml", "unabridged.toml", "unabridged/config.toml"):
        (tmp_path / name).write_text('readers = ["docx"]')
    assert load_config() == Config()
    configure('\ufeffreaders = ["plain"]\n[ingest]\njobs = 2')
    assert (load_config().readers, load_config().ingest) == (("plain",), {"jobs": 2})


def test_named_config_must_exist(run, tmp_path):
    assert "can't read the config: No such file" in run("readers", "--config", tmp_path / "none.toml")[2]
