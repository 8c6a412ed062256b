"""Folding forks, undos, stirs, erasures and rulings."""

from msgspec import convert
from msgspec.structs import asdict

from delvelog.domain import events as ev
from delvelog.domain.base.dice import stirred
from delvelog.domain.content.ruleset import Ruleset
from delvelog.domain.rulings.casebook import Casebook
from delvelog.domain.state.model import State
from delvelog.domain.state.registry import Folds
from delvelog.domain.state.undos import Rewind

folds = Folds()

# These only move forward, so that an undo repeats no die and no id.
NEVER_UNDONE = ("past", "seq", "stamps", "seed", "draws", "issued", "first_free", "bearers", "rewinds", "erasures")
_UNDONE = [name for name in State.__struct_fields__ if name not in NEVER_UNDONE]


def amend(casebook: Casebook, event: ev.Event) -> None:
    match event:
        case ev.RulingRecordedEvent(policy) | ev.SecretRulingRecordedEvent(policy):
            casebook.record(policy)
        case ev.RulingReversedEvent(policy_id) | ev.SecretRulingReversedEvent(policy_id):
            casebook.reverse(policy_id)
        case ev.RulingRemovedEvent(policy_id) | ev.SecretRulingRemovedEvent(policy_id):
            casebook.remove(policy_id)


@folds.on(ev.RulingRecordedEvent, ev.RulingReversedEvent, ev.RulingRemovedEvent)
@folds.on(ev.SecretRulingRecordedEvent, ev.SecretRulingReversedEvent, ev.SecretRulingRemovedEvent)
def ruled(state: State, event: ev.Event) -> None:
    state.rulings = state.rulings or Casebook()
    amend(state.rulings, event)


@folds.on(ev.SessionForkedEvent)
def forked(state: State, event: ev.SessionForkedEvent) -> None:
    state.seed = event.seed or state.seed


@folds.on(ev.RulesetChangedEvent)
def ruleset_changed(state: State, event: ev.RulesetChangedEvent) -> None:
    state.ruleset = convert(asdict(state.ruleset) | event.changes, Ruleset)


@folds.on(ev.StatSetEvent)
def stat_set(state: State, event: ev.StatSetEvent) -> None:
    member = state.party[event.character_id]
    member.stats = {name: each for name, each in (member.stats | {event.name: event.value}).items() if each is not None}


@folds.on(ev.DiceStirredEvent)
def dice_stirred(state: State, event: ev.DiceStirredEvent) -> None:
    state.seed = stirred(state.seed, event.nonce)


@folds.on(ev.ValuesErasedEvent)
def values_erased(state: State, event: ev.ValuesErasedEvent) -> None:
    state.erasures += 1


@folds.on(ev.UndoneEvent)
def undone(state: State, event: ev.UndoneEvent) -> None:
    assert state.past and 0 <= event.to_seq <= state.seq
    then = state.past.recall(state, event.to_seq)
    for name in _UNDONE:
        setattr(state, name, getattr(then, name))
    state.rewinds += (Rewind(state.seq + 1, event.to_seq),)
