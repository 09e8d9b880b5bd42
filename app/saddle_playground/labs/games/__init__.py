"""Games: any typed L(x, y), or a matrix of payoffs."""
