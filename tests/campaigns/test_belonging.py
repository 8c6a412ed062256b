from delvelog.domain.state import State
from delvelog.domain.state.scopes import OF_AN_ADVENTURE, OF_THE_CAMPAIGN


def test_each_field_of_the_state_is_an_adventures_or_the_campaigns():
    assert sorted(OF_AN_ADVENTURE + OF_THE_CAMPAIGN) == sorted(State.__struct_fields__), "see state/belonging.py"
