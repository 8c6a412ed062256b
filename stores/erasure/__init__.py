"""Personal values, which lie beside their entries so that they can be destroyed."""
