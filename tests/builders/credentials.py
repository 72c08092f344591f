"""Files of credentials. Their keys are made up, and open nothing."""

import base64
import io
import textwrap
import zipfile

BODY = "\n".join(textwrap.wrap(base64.b64encode(bytes(range(144))).decode(), 64))
ENV = "TOKEN=hunter2\n"


def pem(label="PRIVATE KEY", headers=""):
    return f"-----BEGIN {label}-----\n{headers}{BODY}\n-----END {label}-----\n"


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


#: A folder in which only two files may be read, and in those only the notes.
FOLDER = {
    "notes.txt": "The token is in the safe.\n",
    ".env": ENV,
    "deploy.txt": "hunter2\n" + pem(),
    "backup.zip": zipped({"app/.env": ENV, "app/notes.txt": "No token here.\n", "in.zip": zipped({"k": pem() + ENV})}),
}


def fill(folder):
    folder.mkdir(exist_ok=True)
    for name, content in FOLDER.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder
