"""What spells, magic items and monsters' powers do.

`use` says what one use of a power is, `aiming` finds whom it catches, and `resolving` sets it off.
"""
