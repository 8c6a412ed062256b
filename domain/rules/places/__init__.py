"""The lie of the land, and the conditions on its gates."""
