"""Commands into events, by subject. `play` says how a rule is written."""
