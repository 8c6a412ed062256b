"""Measuring by turns, so that a slow spell of the machine's or the disk's falls on all alike."""


def in_turns(rounds, measure, subjects):
    """Each subject's measurements, one a round."""
    return zip(*([measure(subject) for subject in subjects] for _ in range(rounds)), strict=True)
