"""What a lab declares. Only `figures` needs more than NumPy."""
