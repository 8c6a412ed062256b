"""Trade, and the temple."""
