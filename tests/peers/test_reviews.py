"""`check --no-referee` finds all that osrlib 4.3's `review_adventure` does."""

import json
import os
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from delvelog.importers.check import check_adventure
from tests.exploring.dungeons import Clockwork

pytestmark = [
    pytest.mark.soak,
    pytest.mark.skipif("DELVELOG_OSRLIB_4_PYTHON" not in os.environ, reason="DELVELOG_OSRLIB_4_PYTHON is not set"),
]
# Where a gate or a quest waits for what nothing supplies, we warn of that, and not of all that follows from it.
CAUSES = ("never", "nothing supplies", "walled off")


def in_osrlibs_words(part, levels):
    """`levels` has the number of each feature's level."""
    if isinstance(part, list):
        return [in_osrlibs_words(each, levels) for each in part]
    if not isinstance(part, dict):
        return part
    said = {name: in_osrlibs_words(each, levels) for name, each in part.items()}
    if said.get("command_type") == "take_item":
        said["command_type"] = "remove_item"
    if said.get("pattern_type") == "feature_used":
        said |= {"dungeon_id": "d", "level_number": levels[said["feature_id"]]}
    if said.get("kind") == "custom" and "uses" not in said:
        said["use"] = {"label": "Use"}
    return {"wins_on": "completion"} | said if "objectives" in said else said


def generated(seed):
    document = Clockwork(seed).document()
    areas = [(level["number"], area) for level in document["dungeons"][0]["levels"] for area in level["areas"]]
    return in_osrlibs_words(document, {each["id"]: number for number, area in areas for each in area["features"]})


def test_each_of_its_findings_has_a_warning(corpus):
    payloads = [json.loads(path.read_bytes())["payload"] for path in corpus.glob("osrlib-4/adventures/*.json")]
    payloads += map(generated, range(1_000))
    command = [os.environ["DELVELOG_OSRLIB_4_PYTHON"], Path(__file__).with_name("osrlib_reviewer.py")]
    lines = "\n".join(map(json.dumps, payloads))
    reviews = subprocess.run(command, input=lines, text=True, capture_output=True, check=True).stdout.splitlines()
    codes = Counter()
    for payload, review in zip(payloads, map(json.loads, reviews), strict=True):
        document = json.dumps({"kind": "adventure", "schema_version": 7, "payload": payload}).encode()
        warnings = check_adventure(document, "it", has_referee=False).warnings if review else []
        for code, location in review or ():
            place = "$.payload." + location.replace('"', "'")
            is_there = any(each.path.startswith(place) or place.startswith(each.path) for each in warnings)
            has_a_cause = any(words in each.message for each in warnings for words in CAUSES)
            assert is_there or (code.startswith(("review.gate", "review.quest")) and has_a_cause), (code, location)
            codes[code] += 1
    print(codes.total(), dict(codes))
    assert len(codes) >= 8
