"""The game: pure, with no wall clock and no I/O but reading its own catalog."""
