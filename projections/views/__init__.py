"""The game at one moment, as players and the referee see it."""
