"""A visit's copies of the user's files. The browser keeps the originals, and sends any that is missed."""

import base64
import hashlib

from saddle_playground.framework.fields import File

from .protocol import Part

MOST_FILES = 2
"""The one in use, and the one that may replace it."""
MOST_BYTES = 10**8
"""Above every field's own limit, which is checked before a file is asked for."""


class Needed(Exception):
    """Its argument is the token of a file that the browser must send before it asks again."""


class Uploads:
    def __init__(self) -> None:
        self._files: dict[str, File | None] = {}
        self._received = bytearray()
        self._receiving: str | None = None

    def file(self, token: str) -> File | None:
        """None if the browser has lost it too."""
        if token not in self._files:
            raise Needed(token)
        self._files[token] = self._files.pop(token)
        return self._files[token]

    def receive(self, part: Part) -> None:
        """A file comes in parts, because a websocket limits the size of one message."""
        if part["first"]:
            self._received, self._receiving = bytearray(), part["file"]
        if part["file"] != self._receiving:
            return  # its beginning went to a process that has ended, so the whole will be asked for again
        if len(self._received) <= MOST_BYTES:
            self._received += base64.b64decode(part["content"] or "")
        if not part["last"]:
            return
        content, self._received, self._receiving = bytes(self._received), bytearray(), None
        file = File(part["name"][:200], hashlib.sha256(content).hexdigest(), content, part["file"])
        self._files[file.token] = None if part["content"] is None or len(content) > MOST_BYTES else file
        self._files = dict(list(self._files.items())[-MOST_FILES:])
