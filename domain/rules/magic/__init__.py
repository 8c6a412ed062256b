"""The commands that prepare and cast spells, and use magic items."""
