"""Games saved by osrlib, retold as events."""
