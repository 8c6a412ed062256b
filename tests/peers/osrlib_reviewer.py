"""Run by osrlib 4.3's own Python: each line in is an adventure, and each line out its review with no referee."""

import json
import sys

from osrlib.core.ruleset import Ruleset
from osrlib.crawl.adventure import Adventure
from osrlib.crawl.review import review_adventure
from osrlib.data import load_equipment, load_monsters

for line in sys.stdin:
    try:
        adventure = Adventure.model_validate_json(line)
        found = review_adventure(adventure, load_monsters(), load_equipment(), Ruleset(referee="absent"))
        print(json.dumps([[each.code, each.location] for each in found]))
    except Exception:  # whatever it refuses has no review
        print("null")
