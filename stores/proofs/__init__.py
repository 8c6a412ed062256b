"""Merkle trees, signed notes and checkpoints, in the formats of transparency logs. Nothing here stores anything."""
