"""Making adventures from the maps of Watabou's One Page Dungeon generator."""

from delvelog.importers.maps.conversion import adventure_text, convert_map

__all__ = ["adventure_text", "convert_map"]
