"""Making good the party's losses, in the ways that need no referee."""

from delvelog.domain import commands as cmd
from delvelog.domain.content.terms import MAX_PARTY
from delvelog.projections.views.game import PlayerView
from delvelog.replay.bot import roster
from delvelog.replay.bot.memory import BotMemory, Ideas
from delvelog.replay.bot.recruits import NAMES

# It looks for newcomers once fewer than this are left.
FEWEST = 4


def carry_on(view: PlayerView) -> Ideas:
    if heirs := [each.id for each in view.waiting if not (roster.is_lost(each) or each.retainer)]:
        yield cmd.CarryOn(tuple(heirs[:MAX_PARTY]))


def make_up_numbers(mind: BotMemory, view: PlayerView) -> Ideas:
    """Once for each loss it seeks retainers, and it rolls a recruit if none of them will come."""
    living = roster.living(view)
    employers = [each for each in living if not (each.retainer or each.companion)]
    for member in living if len(employers) < FEWEST else ():
        if member.retainer and member.retainer.employer_id not in [each.id for each in employers]:
            yield cmd.PromoteRetainer(member.id)
    lost = [each.id for each in view.party if roster.is_lost(each)]
    if len(living) >= FEWEST or not lost:
        return
    if view.recruit:
        yield cmd.EnrolRecruit(NAMES[len(view.party) % len(NAMES)], "fighter")
    for applicant in view.applicants:
        for employer in employers:
            if employer.id not in applicant.refused and employer.level >= applicant.level:
                yield cmd.OfferRetainer(employer.id, applicant.id)
    for search in (cmd.SeekRetainers(), cmd.RollRecruit()):
        if (search, len(lost)) not in mind.searches:
            mind.searches.add((search, len(lost)))
            yield search
