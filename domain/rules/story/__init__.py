"""Flags, triggers and quests."""
