"""Making adventures from the maps of Watabou's One Page Dungeon generator, and from a seed alone."""

from delvelog.importers.maps.conversion import adventure_text, convert_map
from delvelog.importers.maps.generation import generate, generated_text
from delvelog.importers.maps.regions import in_a_region

__all__ = ["adventure_text", "convert_map", "generate", "generated_text", "in_a_region"]
