"""What several labs have in common: the quadratic game's state, and some plots and columns."""
