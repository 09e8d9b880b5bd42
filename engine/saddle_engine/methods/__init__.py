"""The saddle-point methods."""
