"""Retelling the effects that were running, as the effects that these rules would have made."""

from typing import cast, get_args

from msgspec.structs import replace

from delvelog.domain import events as ev
from delvelog.domain.rules.creatures import has
from delvelog.domain.rules.light import BURNING_POOL, FLAME
from delvelog.domain.rules.pursuit import EXHAUSTION
from delvelog.domain.rules.turns import FATIGUE
from delvelog.domain.saves.document import ActiveEffect
from delvelog.domain.saves.retelling import Retelling
from delvelog.domain.sheets import Effect
from delvelog.domain.values import Condition

KNOWN = {"light": FLAME, "fatigue": FATIGUE, "exhaustion": EXHAUSTION, "burning_oil": BURNING_POOL}


def retell_effects(telling: Retelling) -> None:
    state = telling.state
    for saved in telling.save.ledger.effects:
        if not (bearer := state.party.get(saved.target_ref) or state.foes.get(saved.target_ref)):
            continue
        if not (effect := _effect(saved)):
            telling.leave("effects that have no like here", f"{saved.definition.kind} on {bearer.id}")
            continue
        gained = effect.condition if effect.condition and not has(bearer, effect.condition) else None
        dated = replace(
            effect, effect_id=telling.new_id("effect"), since=saved.attached_round, ends_at=saved.expires_round
        )
        telling.emit(ev.EffectAttachedEvent(bearer.id, dated))
        if gained:
            telling.emit(ev.ConditionGainedEvent(bearer.id, gained))


def _effect(saved: ActiveEffect) -> Effect | None:
    kind, condition = saved.definition.kind, saved.definition.condition
    return KNOWN.get(kind) or (Effect(kind, cast(Condition, condition)) if condition in get_args(Condition) else None)
