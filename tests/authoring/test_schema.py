import json
import tomllib

import pytest
from jsonschema import Draft202012Validator

from delvelog.importers.maps import adventure_text, convert_map
from delvelog.schemas import schema
from tests.authoring.maps import row_of_rooms
from tests.authoring.test_check import BUNDLED, misspelt
from tests.docs.markdown import ROOT

SCHEMA = schema("adventure")
FIELDS = {
    (struct, name): field
    for struct, each in (schema("setting")["$defs"] | SCHEMA["$defs"]).items()
    for name, field in each["properties"].items()
}
is_valid = Draft202012Validator(SCHEMA).is_valid


def test_every_field_has_a_description():
    assert len(FIELDS) > 300
    assert [place for place, field in FIELDS.items() if not field.get("description")] == []


def test_every_description_is_in_use():
    shown = {field["description"] for field in FIELDS.values()}
    for struct, lines in tomllib.loads((ROOT / "app" / "descriptions.toml").read_text("utf-8")).items():
        for name, line in lines.items():
            assert line in shown if struct == "any" else FIELDS[struct, name]["description"] == line


@pytest.mark.soak
def test_the_schema_is_itself_valid():
    Draft202012Validator.check_schema(SCHEMA)


def test_our_own_adventures_are_valid_and_a_misspelt_one_is_not():
    converted = json.loads(adventure_text(convert_map(row_of_rooms(1, 6, 7, 8), "it", 1)))
    for document in (converted, *(json.loads(path.read_bytes()) for path in BUNDLED)):
        assert is_valid(document)
    assert is_valid({"$schema": "adventure.schema.json"} | converted["payload"])
    assert not is_valid(misspelt())


@pytest.mark.parametrize("is_large", [False, pytest.param(True, marks=pytest.mark.soak)])
def test_the_corpus_is_valid(corpus, is_large):
    paths = [each for each in (corpus / "adventures").glob("*.json") if (each.stat().st_size > 100_000) is is_large]
    assert paths and [path.name for path in paths if not is_valid(json.loads(path.read_bytes()))] == []
