"""Commands into events, by subject. `play` says how a rule is written, and `rulebook` lists them all."""
