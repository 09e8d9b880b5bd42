"""Typed formulas in x and y. The text becomes a tree of known operations, and is never run as code."""
