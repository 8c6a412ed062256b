"""Prints an adventure from osrlib 4's generator for each seed given. It runs in a Python that has osrlib 4."""

import json
import sys

from osrlib.crawl.adventure import TownSpec
from osrlib.crawl.generation import generate_adventure
from osrlib.versioning import stamp_document

for seed in map(int, sys.argv[1:]):
    made = generate_adventure(
        name=f"Dungeon {seed}",
        town=TownSpec(name="Town"),
        seed=seed,
        size=("small", "medium", "large")[seed % 3],
        top_level=1 + seed % 8,
        lairs=bool(seed % 4),
    )
    print(json.dumps(stamp_document("adventure", made.adventure.model_dump(mode="json"))))
