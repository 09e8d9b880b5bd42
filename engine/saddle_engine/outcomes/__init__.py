"""Where runs on a typed game end: the verdict of one, and the basins of many."""
