"""The games that have exact figures."""
