"""Reads what users type, paste and upload. Nothing is evaluated."""
