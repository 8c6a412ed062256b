"""An event-sourced engine for B/X tabletop dungeon crawls."""
