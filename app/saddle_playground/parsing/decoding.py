"""A user's file as text."""

ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
"""In order of preference. A table is too unlike prose for its look to decide."""


def as_text(content: bytes) -> str:
    from charset_normalizer import from_bytes

    matches = from_bytes(content, cp_isolation=ENCODINGS, threshold=10)
    match = min(matches, key=lambda each: ENCODINGS.index(each.encoding), default=None)
    if match is None or "\0" in (text := str(match)):
        raise ValueError("the file is not text: save it as CSV, in UTF-8")
    return text
