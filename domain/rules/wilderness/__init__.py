"""Journeys across a setting: marches, camps, what is met on the way, and transport."""
