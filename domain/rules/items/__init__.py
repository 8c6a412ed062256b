"""Treasure and magic items as things."""
