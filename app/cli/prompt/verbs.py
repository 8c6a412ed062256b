"""The words that begin a command. Each command's own type, as in `set door state`, is such a word too."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from delvelog.cli.prompt.situation import Situation
from delvelog.cli.prompt.words import Words, words
from delvelog.domain import commands as cmd


class Verb(NamedTuple):
    kind: type[cmd.Command]
    # Fields that the word itself settles, and those that it fills unless the line says otherwise.
    settled: dict[str, Any] = {}
    usual: dict[str, Any] = {}


def _declare(action: str, **settled: object) -> Verb:
    return Verb(cmd.Declare, {"action": action, **settled})


_IN_BATTLE = {
    "attack|fight|hit|kill|shoot|strike": _declare("attack"),
    "back stab|backstab": _declare("attack", back_stab=True),
    "brace": _declare("attack", brace=True),
    "cast": _declare("cast"),
    "use|drink|read|try|throw": _declare("use_item"),
    "hold|wait|pass": _declare("hold"),
    "close|advance|charge": _declare("move", move="close"),
    "withdraw": _declare("move", move="fighting_withdrawal"),
    "retreat|flee|run|run away": _declare("move", move="retreat"),
    "turn|turn undead|turn the undead": _declare("turn_undead"),
    "hide": _declare("hide"),
    "wake": _declare("wake"),
    "give": _declare("give_item"),
    "retract|take back": Verb(cmd.RetractDeclaration),
    "round": Verb(cmd.ResolveBattleRound, {"hold_rest": True}),
}
_AT_ANY_TIME: list[tuple[str, Verb]] = [
    ("enter", Verb(cmd.EnterDungeon)),
    ("enter", Verb(cmd.EnterTown)),
    ("set off|leave town", Verb(cmd.SetOut)),
    ("camp|make camp", Verb(cmd.Rest, usual={"kind": "night"})),
    ("board|go aboard", Verb(cmd.Embark)),
    ("land|moor|go ashore", Verb(cmd.Disembark)),
    ("load", Verb(cmd.LoadBaggage)),
    ("unload", Verb(cmd.UnloadBaggage)),
    ("abandon|give up", Verb(cmd.AbandonTransport)),
    ("go|walk|move", Verb(cmd.MoveParty)),
    ("go to", Verb(cmd.EnterDungeon)),
    ("face", Verb(cmd.TurnParty)),
    ("open", Verb(cmd.OpenDoor)),
    ("close|shut", Verb(cmd.CloseDoor)),
    ("force", Verb(cmd.ForceDoor)),
    ("wedge|spike", Verb(cmd.WedgeDoor)),
    ("listen", Verb(cmd.ListenAtDoor)),
    ("pick", Verb(cmd.PickLock)),
    ("search", Verb(cmd.Search, usual={"kind": "secret_doors"})),
    ("inspect", Verb(cmd.InspectTreasure)),
    ("disarm|remove trap|remove the trap", Verb(cmd.RemoveTreasureTrap)),
    ("take|get|loot|share", Verb(cmd.TakeTreasure)),
    ("loot", Verb(cmd.TakeFromBody)),
    ("wake", Verb(cmd.WakeMember)),
    ("ready", Verb(cmd.ReadyItem)),
    ("use|drink|read|try", Verb(cmd.UseItem)),
    ("use|pull|push", Verb(cmd.Interact)),
    ("hide", Verb(cmd.UseSkill, {"skill": "hide"})),
    ("sneak|move silently", Verb(cmd.UseSkill, {"skill": "move_silently"})),
    ("climb", Verb(cmd.UseSkill, {"skill": "climb"})),
    ("pick pocket|pick the pocket", Verb(cmd.UseSkill, {"skill": "pick_pockets"})),
    ("light", Verb(cmd.LightSource)),
    ("extinguish|douse", Verb(cmd.ExtinguishSource)),
    ("rest", Verb(cmd.Rest, usual={"kind": "turn"})),
    ("sleep", Verb(cmd.Rest, usual={"kind": "night"})),
    ("equip|wield|wear", Verb(cmd.EquipItem)),
    ("unequip|put away", Verb(cmd.UnequipItem)),
    ("give", Verb(cmd.GiveItems)),
    ("drop", Verb(cmd.DropItems)),
    ("order", Verb(cmd.ReorderParty)),
    ("buy", Verb(cmd.PurchaseEquipment)),
    ("buy", Verb(cmd.BuyTransport)),
    ("sell", Verb(cmd.SellTreasure)),
    ("temple", Verb(cmd.PurchaseHealing)),
    ("prepare|memorize|memorise", Verb(cmd.PrepareSpells)),
    ("learn", Verb(cmd.LearnSpell)),
    ("cast", Verb(cmd.CastSpell)),
    ("fight|attack|kill", Verb(cmd.EngageBattle)),
    ("talk", Verb(cmd.Parley)),
    ("talk|talk to|ask", Verb(cmd.Interact)),
    ("flee|run|run away", Verb(cmd.Evade)),
    ("stay|part|part ways", Verb(cmd.Evade, {"stay": True})),
    ("turn|turn the undead", Verb(cmd.TurnUndead)),
    ("dismiss", Verb(cmd.DismissRetainer)),
    ("seek", Verb(cmd.SeekRetainers)),
    ("offer|hire", Verb(cmd.OfferRetainer)),
    ("settle", Verb(cmd.SettleRetainers)),
    ("promote", Verb(cmd.PromoteRetainer)),
    ("recruit", Verb(cmd.RollRecruit)),
    ("enrol|enroll", Verb(cmd.EnrolRecruit)),
    ("exchange|change", Verb(cmd.ExchangeCoins)),
    ("columns", Verb(cmd.SetPartyColumns)),
    ("become", Verb(cmd.ChooseClass)),
    ("stir", Verb(cmd.StirDice)),
    ("say|says|narrate|shout", Verb(cmd.Say)),
    ("whisper|whispers|tell", Verb(cmd.Say, {"to": ()})),
    ("as", Verb(cmd.Say, {"speaker": ""})),
    ("leave|stay behind|bench", Verb(cmd.LeaveBehind)),
    ("bring", Verb(cmd.BringMember)),
    ("save|saves", Verb(cmd.SavingThrow)),
    ("morale", Verb(cmd.CheckMorale)),
    ("stance|mood", Verb(cmd.SetStance)),
    ("treasure|hoard", Verb(cmd.RollTreasure)),
    ("house rule|house rules|ruleset", Verb(cmd.SetRuleset)),
    ("stat", Verb(cmd.SetStat)),
    ("roll|rolls", Verb(cmd.RollDice)),
    ("check", Verb(cmd.CheckAbility)),
    ("award|xp", Verb(cmd.AwardXP)),
    ("adjust", Verb(cmd.AdjustXP)),
    ("grant", Verb(cmd.GrantCoins)),
    ("grant", Verb(cmd.GrantItem)),
    ("grant", Verb(cmd.GrantValuable)),
    ("give", Verb(cmd.GrantValuable, {"name": ""})),
    ("take away", Verb(cmd.TakeCoins)),
    ("take away", Verb(cmd.TakeItem)),
    ("identify", Verb(cmd.IdentifyItem)),
    ("damage|deal|hurt|takes", Verb(cmd.DealDamage)),
    ("mark", Verb(cmd.SetCondition)),
    ("clear", Verb(cmd.ClearCondition)),
    ("spawn", Verb(cmd.SpawnMonsters, usual={"distance_feet": 30})),
    ("end", Verb(cmd.EndEncounter)),
    ("advance", Verb(cmd.AdvanceTime, usual={"n": 1})),
    ("note", Verb(cmd.RecordNote)),
    ("write", Verb(cmd.AddJournalEntry)),
    ("reverse", Verb(cmd.ReverseRuling)),
    ("resume", Verb(cmd.ResumeAdventure)),
    ("rule", Verb(cmd.RecordRuling)),
    ("manifest", Verb(cmd.RecordManifest)),
    ("flag", Verb(cmd.SetFlag)),
    ("fact", Verb(cmd.RecordFact)),
    ("place", Verb(cmd.PlaceParty)),
    ("join", Verb(cmd.AddMember)),
    ("hire", Verb(cmd.HireRetainer)),
    ("begin", Verb(cmd.BeginAdventure)),
    ("amend", Verb(cmd.AmendAdventure)),
]


def verbs(in_battle: bool, commands: Mapping[str, type[cmd.Command]] = cmd.COMMANDS) -> list[tuple[Words, Verb]]:
    """In the order in which they are tried. An extension's command may be typed with or without its first word."""
    rows = [*(_IN_BATTLE.items() if in_battle else ()), *_AT_ANY_TIME]
    rows += [(tag, Verb(kind)) for tag, kind in commands.items()]
    rows += [(tag.partition(".")[2], Verb(kind)) for tag, kind in commands.items() if "." in tag]
    return [(words(spelling), verb) for spellings, verb in rows for spelling in spellings.split("|")]


def beginning(tokens: Sequence[str], now: Situation) -> Iterator[tuple[Verb, int]]:
    """The verbs with which a line begins, longest first, and how many tokens each takes."""
    known = verbs(now.view.mode == "battle", now.commands)
    for length in range(min(len(tokens), 5), 0, -1):
        typed = words(" ".join(tokens[:length]))
        if words(tokens[length - 1]):
            yield from ((verb, length) for spelling, verb in known if spelling == typed)
