"""Erasing through a session's writer, so that the values go in one transaction with the entry that logs it."""

from collections.abc import Callable, Iterator

from delvelog.domain.base.errors import InputError, LogError, SessionNotFoundError
from delvelog.domain.base.values import Frozen
from delvelog.domain.entry import EraseValues
from delvelog.replay.reading import no_entry
from delvelog.sessions.decisions import Request
from delvelog.sessions.writer import Writer
from delvelog.stores.erasure import targets
from delvelog.stores.log.entries import Sender, check_name
from delvelog.stores.store import Store
from delvelog.stores.stream import Wipe


class Erased(Frozen):
    # By session, the entries whose values were destroyed. A session that had none is left out.
    erased: dict[str, tuple[int, ...]]
    # Their logs were not searched.
    not_erasable: tuple[str, ...]


def erase(writer: Writer, actor: str | None, seq: int | None) -> tuple[int, ...]:
    stream = writer.stream
    if (actor is None) == (seq is None):
        raise InputError("give either the `actor` or the `seq` to erase")
    if not targets.is_erasable(stream):
        if actor is not None:
            _destroy(writer, targets.of_actor(stream, check_name(actor, "an actor")))
        lost = "it lost only recorded refusals, and " if actor is not None else ""
        raise InputError(f"session {stream.name!r} is not erasable: {lost}`scrub` can write a copy without the text")
    stream.check_can_overwrite()
    if actor is not None:
        return _destroy(writer, targets.of_actor(stream, check_name(actor, "an actor")))
    last = writer.read(None, lambda state: state.seq)
    if type(seq) is not int or not 0 <= seq <= last:
        raise no_entry(seq, last)
    return _destroy(writer, targets.of_entries(stream, [seq]))


def erase_everywhere(store: Store, writer_of: Callable[[str], Writer], actor: str) -> Erased:
    check_name(actor, "an actor")
    erased, not_erasable, unread = {}, [], []
    for name in _names_to_the_last(store):
        try:
            writer = writer_of(name)
            if seqs := _destroy(writer, targets.of_actor(writer.stream, actor)):
                erased[name] = seqs
            elif not targets.is_erasable(writer.stream):
                not_erasable.append(name)
        except SessionNotFoundError:
            continue  # it was deleted meanwhile
        except LogError as error:
            unread.append(f"session {name!r} ({error})")
    if unread:
        raise LogError(f"the actor is erased from every erasable session but {', '.join(unread)}")
    return Erased(erased, tuple(not_erasable))


def _names_to_the_last(store: Store) -> Iterator[str]:
    """With any that are stored meanwhile. A copy that is stored later still finds the notice."""
    given = set[str]()
    new = store.names()
    while True:
        yield from new
        given.update(new)
        if deleted := store.count_deleted():
            store.notices.note_sweep(deleted)
        if not (new := [name for name in store.names() if name not in given]):
            return


def _destroy(writer: Writer, wipe: Wipe) -> tuple[int, ...]:
    if seqs := wipe.seqs:
        writer.write(Request([EraseValues(seqs)], Sender(), wipe=wipe))
    elif wipe.sides:
        writer.stream.add_beside([], wipe)
    return seqs
