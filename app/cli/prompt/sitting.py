"""One sitting at the prompt: it takes a line at a time, and prints what came of it."""

import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from io import TextIOWrapper
from typing import BinaryIO

from delvelog.cli.output import say, say_all
from delvelog.cli.prompt import hints, journeys, novelties, overland, parser, replies, sentences
from delvelog.cli.prompt.displays import LOOKS, OTHER_WORDS
from delvelog.cli.prompt.situation import Situation
from delvelog.cli.prompt.words import Mistake, some, words
from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.base.errors import DelvelogError
from delvelog.domain.entry import Entry
from delvelog.domain.rules.play import Option
from delvelog.projections.glossary import Glossary
from delvelog.projections.seats.filter import Told
from delvelog.projections.text import scenery
from delvelog.projections.text.lines import game_time
from delvelog.projections.views.game import PlayerView
from delvelog.sessions.receipts import Receipt
from delvelog.sessions.seat import Seat
from delvelog.sessions.session import Session

LONGEST_LINE = 4_000
MOST_CHOICES = 20
_STOPS = (ev.EncounterStartedEvent, ev.TrapSprungEvent, ev.DamageDealtEvent, ev.RoundReadyEvent, ev.WayBarredEvent)
QUIT = (("quit",), ("exit",), ("q",))


class Sitting:
    def __init__(self, game: Session | Seat, member_ids: Collection[str] = (), actor: str | None = None) -> None:
        self._game, self._member_ids, self._actor = game, member_ids, actor
        self._glossary = Glossary()
        self._heard = -1
        for item in game.log():
            self._hear(item)
        self.now = self._situation()
        # What a number would choose.
        self._choices: Sequence[Option] = ()
        # The entry before each line that `undo` can take back whole, and the last entry that this sitting wrote.
        self._before_lines: list[int] = []
        self._wrote = -1
        # The last entry that another wrote before this sitting's latest. An undo must not sweep it away unseen.
        self._others_wrote = -1

    def greet(self) -> None:
        view = self.now.view
        say(f"{view.adventure.name}, {game_time(view.clock_rounds)}. Type `help` for the words, and `quit` to stop.")
        say_all(replies.scene(self.now))
        if view.mode in ("town", "exploring", "traveling"):
            say("Party: " + ", ".join(f"{each.name} ({each.class_id.replace('_', ' ')})" for each in view.party) + ".")
            say(hints.suggestion(self.now))
            say_all(hints.unprepared(self.now))

    def read_lines(self, source: BinaryIO) -> None:
        """Each is shown before what comes of it, so that the output reads as a transcript."""
        text = TextIOWrapper(source, "utf-8-sig", "replace")
        sys.stdout.flush()
        for line in iter(lambda: text.readline(LONGEST_LINE + 1), ""):
            rest = line
            while len(rest) > LONGEST_LINE and not rest.endswith("\n"):
                rest = text.readline(LONGEST_LINE + 1)
            if (line := line.removesuffix("\n")).strip():
                say(f"> {line[:200]}")
            if not self.take(line):
                return
            sys.stdout.flush()

    def take(self, line: str) -> bool:
        """Act on a line, and say whether to go on."""
        try:
            had_news = self.catch_up()
            if len(line) > LONGEST_LINE:
                raise Mistake(f"A line has at most {LONGEST_LINE:,} characters.")
            if "\0" in line or "\ufffd" in line:
                raise Mistake("That line is not UTF-8 text. Save the file as UTF-8.")
            if words(line) in QUIT:
                return False
            if line.strip() and not line.lstrip().startswith("#"):
                self._act(line.strip(), had_news)
        except parser.UnknownVerb as mistake:
            say(f"{mistake} {hints.for_unknown(mistake.word, LOOKS, self.now)}")
        except DelvelogError as error:
            say_all(str(error).split("\n"))
        return True

    def has_news(self) -> bool:
        return self._look_now().seq != self.now.view.seq

    def catch_up(self) -> bool:
        """Tell what other writers have done, and say whether they did anything."""
        if not self.has_news():
            return False
        self._tell()
        return True

    def _act(self, line: str, had_news: bool) -> None:
        tokens, now = parser.tokens_of(line), self.now
        first = OTHER_WORDS.get(tokens[0].lower(), tokens[0].lower())
        choices, self._choices = self._choices, ()
        if (
            first in LOOKS
            and not (first in ("party", "save") and tokens[1:])
            and not parser.addresses_a_member(tokens, now)
        ):
            self._choices = choices
            LOOKS[first](tokens[1:], now)
        elif line.isdecimal():
            self._choices = choices
            if not choices or line not in map(str, range(1, len(choices) + 1)):
                raise Mistake(f"Choose from 1 to {len(choices)}." if choices else "There is no list to choose from.")
            self._choices = ()
            self._play(journeys.approach(choices[int(line) - 1].command, self._look_now))
        elif words(line) in (("undo",), words("Undo the last command")) and now.is_referee:
            self._undo(had_news)
        elif words(line) in (("house", "rules"), ("ruleset",)):
            LOOKS["rules"]((), now)
        elif first == "new" and not parser.addresses_a_member(tokens, now):
            self._play(novelties.commands_for(tokens[1:], now))
        elif lines := sentences.reworded(line, now):
            self._act_on_each(lines)
        elif journey := journeys.journey(tokens, now, self._look_now):
            self._play(journey, line)
        elif orders := parser.orders_for_all(line, now):
            self._play(orders)
        else:
            self._act_on_words(line, tokens)

    def _act_on_each(self, lines: Sequence[str]) -> None:
        """Only a lone line can ask which of its meanings is meant."""
        if len(lines) == 1:
            self._act_on_words(lines[0], parser.tokens_of(lines[0]))
            return
        found = [parser.meanings(each, self.now) for each in lines]
        if unclear := next((each for each in found if len(each) > 1), None):
            raise Mistake(f"Say more. It could be: {some((each.label for each in unclear), 4)}.")
        self._play([each[0].command for each in found], in_full=True)

    def _act_on_words(self, line: str, tokens: Sequence[str]) -> None:
        doer, rest = parser.split_doer(tokens, self.now)
        if doer and not rest:
            say_all(scenery.sheet(doer, self.now.spells))
            return
        if doer and journeys.journey(rest, self.now, self._look_now):
            raise parser.Alone(doer)
        request, wants_all = parser.without_all(line)
        if wants_all and (each_in_turn := parser.for_each_member(request, self.now)):
            self._play(each_in_turn, in_full=True)
            return
        found = parser.meanings(request, self.now)
        if not doer:
            hints.check_for_waste(found[0].command, self.now)
        is_browsing = words(line) == ("temple",)  # which must not spend the party's gold unasked
        if (len(found) == 1 and not is_browsing) or (wants_all and parser.can_all_be_done(found)):
            self._play((step for each in found for step in journeys.approach(each.command, self._look_now)), line)
            return
        self._choices = found[:MOST_CHOICES]
        say("Which? Type its number, or say more.")
        say_all(f"{number:4}. {each.label}" for number, each in enumerate(self._choices, 1))
        if len(found) > MOST_CHOICES:
            say(f"      and {len(found) - MOST_CHOICES} more")

    def _play(self, commands: Iterable[cmd.Command], line: str = "", *, in_full: bool = False) -> None:
        """Send them until one is refused. Unless they go `in_full`, meeting monsters or coming to harm ends it too."""
        start, last, commands = self.now.view, None, iter(commands)
        try:
            for command in commands:
                last = self._send(command)
                if not last.accepted or (not in_full and _halts(command, last.events)):
                    break
        finally:
            self._tell()
            if self._wrote > start.seq:
                self._before_lines.append(max(start.seq, self._others_wrote))
        if last and last.accepted and not last.events and last.seq == start.seq + 1:
            say("That changes nothing.")
        if last:
            self._tell_verdict(last)
        else:
            say("The party is there already.")
        if last and last.accepted and self.now.view.mode in ("exploring", "traveling") and _has_more(commands):
            tokens = parser.tokens_of(line)
            again = line and not journeys.sides_in(tokens) and not overland.headings_in(tokens)
            say("The party stops short." + (f" Type `{line}` again to go on." if again else ""))

    def _send(self, command: cmd.Command, expected_seq: int | None = None) -> Receipt:
        if isinstance(self._game, Session):
            receipt = self._game.execute(command, actor=self._actor, expected_seq=expected_seq)
        else:
            receipt = self._game.execute(command)
        if receipt.seq is not None and receipt.last_seq is not None:
            if receipt.seq != self._wrote + 1:
                self._before_lines.clear()
                self._others_wrote = receipt.seq - 1
            self._wrote = receipt.last_seq
        return receipt

    def _undo(self, had_news: bool) -> None:
        """Take back the last line, though it sent many commands."""
        if had_news:
            raise Mistake("Someone else has just played. Type `undo` again to take back what they did.")
        seq = self.now.view.seq
        mine = self._before_lines and self._wrote == seq
        receipt = self._send(cmd.Undo(self._before_lines.pop() if mine else None), seq)
        self._tell()
        self._tell_verdict(receipt)

    def _tell_verdict(self, receipt: Receipt) -> None:
        for rejection in receipt.rejections:
            if rejection.code == "session.command.wrong_mode":
                say(str(parser.WrongMode(self.now)))
            else:
                say(f"{self._game.describe(rejection)} {hints.advice(rejection, self.now)}".strip())
        if decision := receipt.table_decision:
            say(f"The table has ruled: {decision.outcome}")

    def _tell(self) -> None:
        """All that was logged since the last time, whoever sent it, and then the scene."""
        before, self.now = self.now.view, self._situation()
        told: list[ev.Event] = []
        for item in self._game.log(self._heard):
            self._hear(item)
            sent_by_hand = not isinstance(item, Entry) or item.cause is None
            refereed = sent_by_hand and not isinstance(item.command, cmd.PlayerCommand)
            told += replies.worth_telling(item.events, refereed=refereed)
        say_all(replies.story(told, self.now, before))

    def _hear(self, item: Entry | Told) -> None:
        self._heard = item.seq
        for event in item.events:
            self._glossary.learn(event)

    def _situation(self) -> Situation:
        return Situation(self._game, self._glossary.names.latest["creature"], self._member_ids)

    def _look_now(self) -> PlayerView:
        return self._game.view(journal=0)


def _halts(command: cmd.Command, events: Iterable[ev.Event]) -> bool:
    """Hunger ends a march, but not a walk through a dungeon."""
    stops = (*_STOPS, ev.WentShortEvent) if isinstance(command, cmd.Travel | cmd.Rest) else _STOPS
    return any(isinstance(each, stops) for each in events)


def _has_more(commands: Iterator[cmd.Command]) -> bool:
    try:
        return next(commands, None) is not None
    except Mistake:  # it meant to go on, and no longer knows how
        return True
