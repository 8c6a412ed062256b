"""Removes each event's fold in turn. The test of pins must fail for every one, on some log that holds the event."""

import sys
from unittest.mock import patch

from delvelog.domain.state import FOLDS
from delvelog.replay import rebuild
from tests.goldens.pins import differences, pinned_logs


def failure_without(kind, log):
    """How the log's pins fail when an event is not folded, or None if they hold."""
    with patch.dict(FOLDS):
        del FOLDS[kind]
        try:
            return next(differences(log), None)
        except Exception as error:
            return f"{type(error).__name__}: {error}"


def hunt(kind, logs):
    for log in logs:
        if failure := failure_without(kind, log):
            print(f"caught: no fold of {kind.__name__} ({log.parent.name}/{log.name}: {failure[:60]})", flush=True)
            return True
    print(f"MISSED: no fold of {kind.__name__} ({len(logs)} pinned logs hold the event)", flush=True)
    return False


def main():
    logs = sorted(pinned_logs(), key=lambda log: log.stat().st_size)
    for log in logs:
        if difference := next(differences(log), None):
            sys.exit(f"The pins fail with every fold in place: {difference}")
    events = {log: {type(event) for entry in rebuild(log).log() for event in entry.events} for log in logs}
    caught = [hunt(kind, [log for log in logs if kind in events[log]]) for kind in list(FOLDS)]
    print(f"{sum(caught)} of {len(caught)} removed folds were caught")
    sys.exit(not all(caught))


if __name__ == "__main__":
    main()
