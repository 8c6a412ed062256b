"""A log as bytes: the hash chain, its lines, and its files."""
