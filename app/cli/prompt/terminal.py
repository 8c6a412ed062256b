"""Reading lines from a person, with completion and history. Only this module imports prompt_toolkit."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress

from prompt_toolkit import PromptSession
from prompt_toolkit.application import get_app, run_in_terminal
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document

from delvelog.cli.output import plain, say
from delvelog.cli.prompt.displays import LOOKS
from delvelog.cli.prompt.sitting import Sitting
from delvelog.cli.prompt.words import words
from delvelog.domain import commands as cmd
from delvelog.domain.base.errors import DelvelogError

SECONDS_BETWEEN_LOOKS = 1
MOST_COMPLETIONS = 200


class OptionCompleter(Completer):
    """Offers the labels of the options that have a word beginning with each word typed."""

    def __init__(self, sitting: Sitting) -> None:
        self._sitting = sitting

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        text, now = document.text_before_cursor, self._sitting.now
        typed = words(text)
        options = sorted(now.options, key=lambda each: isinstance(each.command, cmd.RefereeCommand))
        lines = [*(each.label for each in options), *LOOKS, "quit"]
        found = [line for line in lines if all(_has_word_from(line, each) for each in typed)]
        found.sort(key=lambda line: not " ".join(words(line)).startswith(" ".join(typed)))
        for line in found[:MOST_COMPLETIONS]:
            yield Completion(plain(line), -len(text))


def _has_word_from(line: str, prefix: str) -> bool:
    return any(word.startswith(prefix) for word in words(line))


def converse(sitting: Sitting) -> None:
    """Until `quit` or Ctrl-D. Ctrl-C gives up the line that is being typed or played."""
    prompt: PromptSession[str] = PromptSession(completer=OptionCompleter(sitting), complete_while_typing=False)

    def watch() -> None:
        get_app().create_background_task(_tell_news(sitting))

    while True:
        try:
            if not sitting.take(prompt.prompt(lambda: f"{sitting.now.view.mode.replace('_', ' ')}> ", pre_run=watch)):
                return
        except KeyboardInterrupt:
            say("To stop, type `quit` or Ctrl-D. The game is saved as it goes.")
        except EOFError:
            return


async def _tell_news(sitting: Sitting) -> None:
    """What other players do appears above the prompt."""
    while True:
        await asyncio.sleep(SECONDS_BETWEEN_LOOKS)
        with suppress(DelvelogError):  # the next line will meet the same fault, and tell of it
            if sitting.has_news():
                await run_in_terminal(sitting.catch_up)
