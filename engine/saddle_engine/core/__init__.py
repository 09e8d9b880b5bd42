"""What everything else stands on: the contract of a method, oracles, noise, status and long work."""
