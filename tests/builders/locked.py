"""A Word file whose password is "sesame"."""

import io
import random

from msoffcrypto.method.ecma376_agile import ECMA376Agile

from builders.docx import docx, p

# The library's writer needs a package of more than 4 KiB.
PLAIN = docx(p("Secret plan"), files={"filler": random.Random(1).randbytes(5000)})
LOCKED = ECMA376Agile.encrypt("sesame", io.BytesIO(PLAIN), spin_count=10)
