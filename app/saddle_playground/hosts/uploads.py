"""Files arrive in parts, because a websocket limits the size of one message."""

import base64
import hashlib
from collections.abc import Collection
from typing import Any

from saddle_playground.framework.fields import Field, File, Upload
from saddle_playground.parsing.decoding import as_text


class Uploads:
    """One visit's files, by digest."""

    def __init__(self) -> None:
        self.files: dict[str, File] = {}
        self._received = bytearray()

    def receive(self, field: Field, part: dict[str, Any]) -> str | None:
        """The field's new text once the last part is here: a digest, or for a text box the file's text."""
        largest = field.describe()["largest"]
        if part["first"]:
            self._received.clear()
        self._received += base64.b64decode(part["content"])
        if max(part["size"], len(self._received)) > largest:
            self._received.clear()
            raise ValueError(f"the file is larger than the limit of {largest / 1e6:g} MB")
        if not part["last"]:
            return None
        content, self._received = bytes(self._received), bytearray()
        if not isinstance(field, Upload):
            return as_text(content)
        digest = hashlib.sha256(content).hexdigest()
        self.files[digest] = File(part["name"][:200], digest, content)
        return digest

    def keep_only(self, digests: Collection[str]) -> None:
        self.files = {digest: file for digest, file in self.files.items() if digest in digests}
