"""The Risk lab: thousands of runs at once, and what can be said of the one run that you get."""
