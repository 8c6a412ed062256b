"""Bringing monsters into play."""
