"""Magic. `use` says what a use of a power is; `aiming` finds its victims, and `deeds` does it to each."""
