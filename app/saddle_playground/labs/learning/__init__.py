"""The Learning lab, and `saddle-playground fit`."""
