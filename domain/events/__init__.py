"""What can have happened, by subject."""

from typing import TYPE_CHECKING, Union

from delvelog.domain.events.base import Event as Event
from delvelog.domain.events.base import PublicEvent as PublicEvent
from delvelog.domain.events.base import SecretEvent as SecretEvent
from delvelog.domain.events.encounter import *
from delvelog.domain.events.exploration import *
from delvelog.domain.events.goods import *
from delvelog.domain.events.harm import *
from delvelog.domain.events.magic import *
from delvelog.domain.events.party import *
from delvelog.domain.events.rulings import *
from delvelog.domain.events.session import *
from delvelog.domain.events.story import *
from delvelog.domain.values import subclasses, tag_of

EVENTS: dict[str, type[Event]] = {tag_of(kind): kind for kind in subclasses(Event)}

if TYPE_CHECKING:
    AnyEvent = Event
else:
    AnyEvent = Union[*EVENTS.values()]
