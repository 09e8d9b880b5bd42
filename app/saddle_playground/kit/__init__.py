"""The parts that every lab is built from. Only `figures` and `assets` need more than NumPy."""
