"""What the plots show: a module for each kind of problem, and `common` for what they share."""
