"""One folder per lab. None imports another."""
