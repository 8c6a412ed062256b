"""An engine and its handles: sessions, seats, the one write path, and followers."""
