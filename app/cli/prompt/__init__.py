"""The game at a prompt, in words. `sitting` runs it, and `reading` turns a line into commands."""
