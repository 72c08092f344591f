"""LibreOffice, for benchmarks that need one document in another format."""

import subprocess
from pathlib import Path

_BATCH = 20
_SECONDS_PER_BATCH = 300


def convert(files: list[Path], suffix: str, folder: Path) -> dict[Path, Path]:
    """Each file's copy in `folder`. Those that LibreOffice can't open are left out, and copies are made once."""
    saved = {file: folder / f"{file.stem}.{suffix}" for file in files}
    wanted = [file for file in files if not saved[file].exists()]
    command = ["soffice", "--headless", f"-env:UserInstallation={(folder / 'profile').absolute().as_uri()}"]
    for start in range(0, len(wanted), _BATCH):
        arguments = ["--convert-to", suffix, "--outdir", folder, *wanted[start : start + _BATCH]]
        subprocess.run(command + arguments, capture_output=True, timeout=_SECONDS_PER_BATCH, check=False)
    return {file: copy for file, copy in saved.items() if copy.exists()}
