"""Getting about a dungeon."""
