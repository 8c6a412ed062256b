"""Reading what other programs wrote: adventures, parties, saves and maps."""
