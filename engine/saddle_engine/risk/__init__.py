"""The law of a single run's distance, its risk, and the settings with the least."""
