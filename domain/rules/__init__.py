"""Commands into events, by subject. `play` says how a rule is written, and `hooks` where a house rule may step in."""
