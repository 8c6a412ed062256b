"""Values, errors, dice, the grid and reading documents. Nothing here knows of B/X."""
