"""The Frontier lab: the quietest parameters for a target rate, and what a guarantee costs."""
