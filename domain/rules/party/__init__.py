"""The party's members, gear, XP and retainers."""
