"""Seeded noisy runs."""
