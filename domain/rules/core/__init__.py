"""What every subject builds on: creatures' figures, effects, wounds, the clock and the lie of the land."""
