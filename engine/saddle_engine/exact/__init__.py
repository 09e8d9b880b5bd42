"""Exact figures, read off a method's own step."""
