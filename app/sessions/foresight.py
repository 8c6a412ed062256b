"""Which of a seat's commands can be taken back without its having learned anything.

A batch that stored nothing would be a free look ahead: search, and then take what may have been found. Even a refusal
with no reason would tell whether the search succeeded. So a seat's commands stand once one has had an outcome that the
seat could not foresee, and a later refusal only ends the batch, as it would end a run of single calls.
"""

from collections.abc import Sequence

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.entry import Entry
from delvelog.domain.state import State

# Whatever is not listed is unforeseen, so a new command or an extension's leaks nothing.
_COMMANDS = (
    *(cmd.Declare, cmd.RetractDeclaration, cmd.MoveParty, cmd.TurnParty, cmd.ReorderParty, cmd.SetPartyColumns),
    *(cmd.EquipItem, cmd.UnequipItem, cmd.GiveItems, cmd.TakeItems, cmd.DropItems, cmd.LeaveBehind, cmd.Rejoin),
    *(cmd.PurchaseEquipment, cmd.SellTreasure, cmd.Deposit, cmd.Withdraw, cmd.ExchangeCoins, cmd.Say),
)
_EVENTS = (
    *(ev.DeclaredEvent, ev.DeclarationRetractedEvent, ev.PartyMovedEvent, ev.PartyTurnedEvent),
    *(ev.LocationEnteredEvent, ev.TurnEndedEvent, ev.ClockMovedEvent, ev.PartyReorderedEvent, ev.ColumnsSetEvent),
    *(ev.ItemEquippedEvent, ev.ItemUnequippedEvent, ev.ItemsGivenEvent, ev.ItemsTakenEvent, ev.ItemsDroppedEvent),
    *(ev.MemberLeftInTownEvent, ev.MemberRejoinedEvent, ev.SaidEvent, ev.WhisperedEvent),
    *(ev.CoinsPaidEvent, ev.ItemAcquiredEvent, ev.TreasureSoldEvent, ev.DepositedEvent, ev.WithdrawnEvent),
    *(ev.CoinsExchangedEvent, ev.WealthNotedEvent, ev.TallyKeptEvent, ev.PileTalliedEvent),
)


def cells_explored(state: State) -> int:
    return sum(len(level.explored) for level in state.levels.values())


def is_foreseen(entries: Sequence[Entry], state: State, explored: int) -> bool:
    """`state` is that after the entries, and `explored` the count of cells before them."""
    return cells_explored(state) == explored and all(
        not entry.draws and type(entry.command) in _COMMANDS and all(type(each) in _EVENTS for each in entry.events)
        for entry in entries
    )
