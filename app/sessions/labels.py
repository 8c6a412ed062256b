"""Labels: a host's own keys and values, by which it finds sessions."""

from collections.abc import Mapping

from delvelog.domain.base.errors import InputError
from delvelog.stores.directory import Card
from delvelog.stores.log.entries import check_name

Labels = Mapping[str, str] | None

MOST_LABELS = 32
MOST_FOUND = 10_000


def card_of(labels: Labels, campaign_id: str | None) -> Card:
    if labels is not None and (not isinstance(labels, Mapping) or len(labels) > MOST_LABELS):
        raise InputError(f"`labels` maps at most {MOST_LABELS} keys to their values")
    if campaign_id is not None:
        check_name(campaign_id, "a campaign's id")
    given = (labels or {}).items()
    return Card(
        campaign_id, {check_name(key, "a label's key"): check_name(value, "a label's value") for key, value in given}
    )


def check_limit(limit: int) -> int:
    if type(limit) is not int or not 1 <= limit <= MOST_FOUND:
        raise InputError(f"`limit` is a number of sessions, from 1 to {MOST_FOUND:,}")
    return limit
