"""What osrlib writes in other shapes than the engine's own."""
