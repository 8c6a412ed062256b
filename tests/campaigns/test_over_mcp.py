import json

from tests.campaigns.games import module
from tests.mcp_server.clients import in_process


def test_a_model_runs_a_campaign(engine, session, tmp_path):
    (tmp_path / "b.json").write_text(json.dumps(module("B")))
    with in_process(engine, documents=tmp_path) as model:
        assert model.begin_adventure(session="friday", adventure="b.json", adventure_id="keep")["accepted"]
        assert model.amend_adventure(session="friday", adventure=module("B", bonus=2), brief=True)["accepted"]
        assert "no document" in model.error("begin_adventure", session="friday", adventure=str(tmp_path / "b.json"))
        assert model.execute(session="friday", command="Go back to A")["accepted"]
        assert "dungeons" not in json.dumps(model.log(session="friday"))
        party = model.characters(session="friday")
        assert [each["name"] for each in model.start_session(name="new", party=party)["party"]] == ["Fighter", "Second"]
    with in_process(engine, session="friday", seat=True) as player:
        assert player.tools.keys().isdisjoint({"begin_adventure", "amend_adventure", "characters"})
