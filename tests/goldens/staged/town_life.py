"""Hirelings, recruits and the small deeds that random play seldom has the chance of."""

from delvelog.domain import commands as cmd
from tests.scenes import EAST, ENTER, GLOW, A, B, C, D, corridor, hall, hero, room


def _play(session, *commands):
    for command in commands:
        assert session.execute(command).accepted, command


def games(engine):
    yield "hirelings", _hirelings(engine)
    yield "small-deeds", _small_deeds(engine)
    yield "broken-study", _broken_study(engine)
    yield "second-search", _second_search(engine)


def _second_search(engine):
    """It sends away those who answered the first."""
    adventure = hall()
    adventure["town"]["retainers"] = {"applicants_dice": "1d2+1"}
    session = engine.start("second-search", adventure, [hero(gp=500)], seed=1)
    _play(session, cmd.SeekRetainers(), cmd.SeekRetainers())
    return session


def _broken_study(engine):
    level = corridor(wandering={"chance_in_six": 6, "interval_turns": 1})
    session = engine.start("broken-study", hall(level), [hero("magic_user", hp=900, spell_book=["sleep"])], seed=1)
    _play(session, cmd.Rest("night"), ENTER, cmd.PrepareSpells(A, (cmd.MemorizedSpell("sleep"),)))
    return session


def _hirelings(engine):
    adventure = hall(characters=[{"id": "pedlar", "name": "Ysolt", "class_id": "thief"}])
    adventure["town"]["retainers"] = {"applicants_dice": "4d4+4"}
    ruleset = {"combat_mode": "tactical", "retainer_adventure_checks": False}
    session = engine.start("hirelings", adventure, [hero(gp=500), hero()], ruleset=ruleset, seed=1)
    _play(session, cmd.JoinParty("pedlar"), cmd.GrantControl(C, A), cmd.TakeControl(B, C), cmd.RevokeControl(C))
    _play(session, cmd.SetReputation(A, -1), cmd.SetHiringIllWill(True), cmd.SeekRetainers())
    for applicant in session.view().applicants:
        session.execute(cmd.OfferRetainer(A, applicant.id))
    _play(
        session,
        cmd.SetRetainer(C, B, wage_cp_per_day=0),
        ENTER,
        cmd.PlaceParty(cmd.Location("town"), ends_expedition=False),
        cmd.EndExpedition(),
        cmd.SettleRetainers((cmd.Bonus(D, 100),)),
        cmd.DealDamage(B, 99),
        cmd.PromoteRetainer(C),
        cmd.MakePlayerCharacter(D),
        cmd.RollRecruit(),
        cmd.EnrolRecruit("Odo", "fighter"),
        cmd.LeaveBehind(D),
    )
    _play(session, *(cmd.DealDamage(each.id, 99) for each in session.view().party if each.current_hp))
    _play(session, cmd.CarryOn((D,)), cmd.LeaveAdventure())
    return session


def _small_deeds(engine):
    spells = [{"spell_id": "sleep"}]
    mage = hero("magic_user", hp=50, gp=20, spell_book=["sleep"], memorized_spells=spells, effects=[GLOW])
    orcs = {"monsters": [{"template_id": "orc", "count_fixed": 1}], "stance": "friendly"}
    level = corridor(doors={1: {}}, areas=[room(1, encounter=orcs)])
    bearer = hero(packs=["torch", "tinder_box", "sword", "iron_spikes"])
    session = engine.start("small-deeds", hall(level), [mage, bearer], seed=1)
    _play(
        session,
        cmd.ExchangeCoins(A, cmd.Coins(gp=20)),
        cmd.Rest("day", days=2),
        cmd.SetPartyColumns(1),
        ENTER,
        cmd.LightSource(B, "torch", until_lit=True),
        cmd.CastSpell(A, "sleep", "hd_budget", targets=(B,)),
        cmd.TakeItems(A, B, ("torch",)),
        cmd.WakeMember(A, B),
        cmd.OpenDoor("east"),
        EAST,
        cmd.ReadyItem(B, "sword"),
        cmd.Evade(stay=True),
        cmd.Approach(),
        cmd.Evade(through="west", spike=True),
    )
    return session
