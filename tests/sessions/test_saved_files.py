"""Files as people type and name them."""

import delvelog
from delvelog.replay.fuzz.properties import properties_in
from tests.scenes import hero


def test_a_race_is_known_in_any_case_and_another_is_kept():
    party = delvelog.load_party([hero("dwarf", race=" Dwarf"), hero(race="Gnome")])
    assert [each.race for each in party] == ["dwarf", "Gnome"]


def test_a_file_of_properties_may_end_in_capitals(tmp_path):
    (path := tmp_path / "RULES.PY").write_text("from delvelog.testing import always\nfine = always(lambda step: None)")
    assert [each.__name__ for each in properties_in(path)] == ["fine"]
