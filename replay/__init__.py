"""Replaying logs and driving games."""
