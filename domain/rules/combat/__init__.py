"""Encounters, battle and pursuit."""
