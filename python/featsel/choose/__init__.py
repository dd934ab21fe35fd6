"""How many features, and which method."""
