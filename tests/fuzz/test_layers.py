"""Damage must get past what packs and encodes a file's content, or it tests nothing but a checksum."""

import bz2
import gzip
import lzma
import zlib
from importlib import import_module
from pathlib import Path
from random import Random

import pytest

import unabridged
from unabridged.parsers.ole.writer import compound_file

from builders import doc, mail, pdf
from builders.package import zip_of

TEXT = b"Every Pallet in the northern yard was counted twice this season.\n"


def deflated_pdf():
    content = b"BT /Mono 10 Tf 50 700 Td (%s) Tj ET" % TEXT.strip()
    return pdf.Pdf().page(zlib.compress(content), stream_entries="/Filter/FlateDecode").build()


FILES = {
    "zip": lambda: zip_of({"a.txt": TEXT}),
    "gzip": lambda: gzip.compress(TEXT),
    "bzip2": lambda: bz2.compress(TEXT),
    "xz": lambda: lzma.compress(TEXT),
    "ole": lambda: compound_file({"WordDocument": doc.streams([doc.p(TEXT.decode())], old=True)["WordDocument"]}),
    "base64": lambda: mail.message(mail.binary(TEXT, "text/plain"), "From: ada@example.org"),
    "pdf": deflated_pdf,
}


@pytest.mark.parametrize("build", FILES.values(), ids=FILES)
def test_the_content_is_changed_and_its_wrapping_stays_sound(build, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "fuzz")
    layers, data = import_module("layers"), build()
    layer = layers.layer_of(data) or layers.inset_of(data)
    changed = layer(data, Random(1), lambda content, _: content.replace(b"Pallet", b"Barrel"))
    assert "Every Barrel in the northern yard" in unabridged.extract(changed).markdown()
