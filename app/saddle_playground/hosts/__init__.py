"""The conversation with a page, and the two hosts that carry it."""
