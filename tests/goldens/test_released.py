import pytest

from tests.goldens import record
from tests.goldens.released import RELEASED, digest_of


@pytest.mark.parametrize("folder", RELEASED, ids=lambda folder: folder.name)
def test_what_a_release_wrote_is_unchanged(folder):
    assert digest_of(folder) == RELEASED[folder], f"restore {folder} from git"


def test_a_released_folder_is_not_recorded_again(tmp_path, monkeypatch):
    (golden := tmp_path / "game.jsonl").write_text("as released")
    monkeypatch.setitem(RELEASED, tmp_path, digest_of(tmp_path))
    monkeypatch.setattr(record, "TODAY", tmp_path)
    with pytest.raises(SystemExit, match="is released"):
        record.record()
    assert golden.read_text() == "as released"
