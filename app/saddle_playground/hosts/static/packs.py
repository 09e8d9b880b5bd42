"""Many files as one gzipped download, since a course site may compress nothing. `packs.js` reads it too."""

import gzip
import io
import json

Files = dict[str, bytes]

LIBRARY, PACKAGES, ASSETS, METHODS = "lib/python3.14/", "packages/", "assets/", "methods/"
"""The folders of the browser's Python."""
SUFFIX = ".bin"
"""Some hosts unpack a .gz file on its way, and some refuse a suffix that they do not know."""


def packed(files: Files) -> bytes:
    """A line that lists each name and size, and then the contents. The same files give the same bytes."""
    names = sorted(files)
    listing = json.dumps([(name, len(files[name])) for name in names]).encode()
    return gzip.compress(b"".join([listing, b"\n", *map(files.__getitem__, names)]), 6, mtime=0)


def unpacked(pack: bytes) -> Files:
    stream = io.BytesIO(gzip.decompress(pack))
    return {name: stream.read(size) for name, size in json.loads(stream.readline())}
