"""Documents of osrlib's schemas 5 to 7."""

import pytest

import delvelog
from delvelog.domain.base.errors import InputError
from tests.scenes import corridor, hall, hero, room

pytestmark = pytest.mark.filterwarnings("error")

HOME = {"pattern": {"pattern_type": "town_entered"}}
QUEST = {"id": "q", "name": "Q", "objectives": [{"id": "home", "when": HOME}], "concludes_adventure": True}


def stamped(payload, version=7, kind="adventure"):
    return {"kind": kind, "schema_version": version, "engine_version": "4.3.0", "payload": payload}


@pytest.mark.parametrize(
    ("version", "texts", "wins_on"),
    [(4, ("Damp.", ""), "completion"), (5, ("", "Damp."), "completion"), (6, ("", "Damp."), "return")],
)
def test_a_field_means_what_its_schema_says(version, texts, wins_on):
    payload = hall(corridor(areas=[room(1, description="Damp.")]), quests=[QUEST])
    adventure = delvelog.load_adventure(stamped(payload, version))
    area = adventure.dungeons[0].levels[0].areas[0]
    assert ((area.description, area.read_aloud), adventure.quests[0].wins_on) == (texts, wins_on)
    assert delvelog.load_adventure(adventure) == adventure


def test_a_field_of_the_future_is_named():
    with pytest.warns(UserWarning, match=r"\$.payload.weather"):
        delvelog.load_adventure(stamped(hall(weather="rain")))
    with pytest.raises(InputError, match="is 8, not from 2 to 7"):
        delvelog.load_adventure(stamped(hall(), 8))


@pytest.mark.parametrize(
    "more",
    [
        {"placement": {"town": "bell"}},
        {"triggers": [{"id": "t", "when": {"pattern_type": "hex_entered", "at": "0101"}}]},
        {"triggers": [{"id": "t", "when": {"pattern_type": "town_entered", "town_id": "bell"}}]},
    ],
)
def test_an_adventure_that_needs_a_setting_is_refused_in_plain_words(more):
    with pytest.raises(InputError, match="needs a setting"):
        delvelog.load_adventure(stamped(hall(**more)))


def test_a_character_document_is_a_party_of_one_or_a_member_of_one():
    document = stamped(hero(), kind="character")
    assert delvelog.load_party(document) == delvelog.load_party([document]) == delvelog.load_party([hero()])


def test_the_parties_of_the_corpus_load(corpus):
    paths = sorted((corpus / "osrlib-4" / "parties").glob("*.json"))
    assert [len(delvelog.load_party(path)) for path in paths] == [5, 6]
