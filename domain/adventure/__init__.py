"""Authored adventures: the document, its index for play, and its validation."""
