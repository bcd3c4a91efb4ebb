"""Jane Austen's six novels as chapters of plain ASCII paragraphs."""

import re
import struct
import subprocess
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path

PACKAGE = "r-cran-janeaustenr"
DATABASE = "usr/lib/R/site-library/janeaustenr/data/Rdata.rdb"
CHAPTER_HEADING = re.compile(r"^chapter [0-9ivxlc]+\.? *$", re.IGNORECASE | re.MULTILINE)
BACK_MATTER = re.compile(r"^(finis|the end|a note on the text) *$", re.IGNORECASE | re.MULTILINE)
HOLD_OUT_EVERY = 30


def load() -> tuple[list[bytes], list[bytes]]:
    """Returns the training chapters and the held-out chapters."""
    chapters = [chapter for novel in _novels(_download()) for chapter in _chapters(novel)]
    training = [chapter for n, chapter in enumerate(chapters, 1) if n % HOLD_OUT_EVERY]
    return training, chapters[HOLD_OUT_EVERY - 1 :: HOLD_OUT_EVERY]


def _download() -> bytes:
    """Unpacks the package without installing it, which would pull in all of R."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["apt-get", "-qq", "download", PACKAGE], cwd=folder, check=True)
        (package,) = Path(folder).glob("*.deb")
        subprocess.run(["dpkg-deb", "--extract", package, folder], check=True)
        return (Path(folder) / DATABASE).read_bytes()


def _novels(database: bytes) -> Iterator[str]:
    """An R database is a run of zlib streams, each behind a four-byte length."""
    while database:
        stream = zlib.decompressobj()
        yield "\n".join(_lines(stream.decompress(database[4:])))
        database = stream.unused_data


def _lines(vector: bytes) -> Iterator[str]:
    """Reads a character vector in version 3 of R's serialisation format."""
    (encoding_length,) = struct.unpack_from(">i", vector, 14)
    _, count = struct.unpack_from(">ii", vector, 18 + encoding_length)
    position = 26 + encoding_length
    for _ in range(count):
        _, length = struct.unpack_from(">ii", vector, position)
        position += 8
        yield vector[position : position + length].decode("ascii", errors="ignore")
        position += length


def _chapters(novel: str) -> Iterator[bytes]:
    for chapter in CHAPTER_HEADING.split(novel)[1:]:
        body = BACK_MATTER.split(chapter)[0].replace("_", "")  # Underscores mark italics.
        unwrapped = (" ".join(paragraph.split()) for paragraph in re.split(r"\n\s*\n", body))
        # Volume headings and rows of asterisks have no lower-case letters.
        yield "\n\n".join(text for text in unwrapped if text != text.upper()).encode()
