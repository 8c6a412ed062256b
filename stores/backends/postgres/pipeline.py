"""Sending many statements to the server in one packet, and waiting a limited time for the answer.

psycopg's own pipeline sends each statement as it comes, and waits without a limit. A worker that froze between its
INSERT and its COMMIT would keep its locks for ever, since the server's time-outs don't run in that state.
"""

import selectors
from collections.abc import Sequence
from typing import Any, NamedTuple

import psycopg
from psycopg.adapt import Transformer
from psycopg.errors import InvalidSqlStatementName, error_from_result
from psycopg.pq import ExecStatus, Format
from psycopg.pq.abc import PGresult

# It needs no descriptor of its own, so a fork has nothing to share. Windows has only `select`.
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)


class Statement(NamedTuple):
    text: str
    # Bytes are sent as they are, and all else as text, whose type the server infers.
    parameters: Sequence[object] = ()
    # Whether it is worth preparing.
    usual: bool = True


class SilenceError(psycopg.OperationalError):
    """The server, or a pooler that has no server, did not answer in time."""


class Pipeline:
    def __init__(self, driver: psycopg.Connection[Any]) -> None:
        self.prepares = False
        self._driver, self._libpq = driver, driver.pgconn
        self._loader = Transformer(driver)
        self._prepared: dict[str, bytes] = {}
        self._names = 0

    def run(self, statements: Sequence[Statement], silence: float | None) -> list[PGresult]:
        """A result for each statement, or the first error. It gives up if nothing is heard for `silence` seconds."""
        try:
            self._libpq.enter_pipeline_mode()
            preparing = [each for statement in statements for each in self._queue(statement)]
            self._libpq.pipeline_sync()
            results = self._results(silence)
            self._libpq.exit_pipeline_mode()
        except BaseException:
            self._driver.close()  # its answers would be taken for the next call's
            raise
        answers = []
        for prepared, result in zip(preparing, results, strict=False):
            if result.status == ExecStatus.FATAL_ERROR:
                if isinstance(error := error_from_result(result), InvalidSqlStatementName):
                    self._driver.close()  # a host has deallocated what was prepared
                raise error
            if prepared:
                self._prepared[prepared[0]] = prepared[1]
            else:
                answers.append(result)
        return answers

    def rows(self, result: PGresult) -> list[Any]:
        self._loader.set_pgresult(result)
        return self._loader.load_rows(0, result.ntuples, tuple)

    def _queue(self, statement: Statement) -> list[tuple[str, bytes] | None]:
        """For each result to come: the text and name that it prepares, or None for the statement's own."""
        text, parameters, usual = statement
        values = [each if each is None or isinstance(each, bytes) else str(each).encode() for each in parameters]
        formats = [Format.BINARY if isinstance(each, bytes) else Format.TEXT for each in parameters]
        if not (usual and self.prepares):
            self._libpq.send_query_params(text.encode(), values, None, formats, Format.BINARY)
            return [None]
        results: list[tuple[str, bytes] | None] = [None]
        if (name := self._prepared.get(text)) is None:
            self._names += 1
            name = b"delvelog_%d" % self._names
            self._libpq.send_prepare(name, text.encode())
            results.insert(0, (text, name))
        self._libpq.send_query_prepared(name, values, formats, Format.BINARY)
        return results

    def _results(self, silence: float | None) -> list[PGresult]:
        libpq, results = self._libpq, list[PGresult]()
        while libpq.flush():
            self._wait(selectors.EVENT_READ | selectors.EVENT_WRITE, silence)
        while True:
            while libpq.is_busy():
                self._wait(selectors.EVENT_READ, silence)
            if (result := libpq.get_result()) is None:  # it stands between two statements' results
                if libpq.status == psycopg.pq.ConnStatus.BAD:
                    raise psycopg.OperationalError("the connection is lost")
            elif result.status == ExecStatus.PIPELINE_SYNC:
                return results
            else:
                results.append(result)

    def _wait(self, events: int, silence: float | None) -> None:
        with _Selector() as selector:
            selector.register(self._libpq.socket, events)
            if not selector.select(silence):
                raise SilenceError(f"no answer for {silence:.0f} seconds")
        self._libpq.consume_input()
