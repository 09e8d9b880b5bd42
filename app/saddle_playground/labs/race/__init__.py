"""The race: the front door. Its frame needs NumPy alone, so that it also runs in the browser."""
