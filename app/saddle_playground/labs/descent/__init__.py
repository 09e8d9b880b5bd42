"""The Descent lab: minimisation, from gradient descent to Newton."""
