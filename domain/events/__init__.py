"""What can have happened, by subject."""

from typing import TYPE_CHECKING, Union

from delvelog.domain.base.values import by_tag
from delvelog.domain.events import combat, dungeon, hirelings, magic, party, story, table, town, wilderness
from delvelog.domain.events.base import Event as Event
from delvelog.domain.events.base import PublicEvent as PublicEvent
from delvelog.domain.events.base import SecretEvent as SecretEvent
from delvelog.domain.events.combat import *
from delvelog.domain.events.dungeon import *
from delvelog.domain.events.hirelings import *
from delvelog.domain.events.magic import *
from delvelog.domain.events.party import *
from delvelog.domain.events.story import *
from delvelog.domain.events.table import *
from delvelog.domain.events.town import *
from delvelog.domain.events.wilderness import *

EVENTS = by_tag(Event, party, hirelings, town, wilderness, dungeon, combat, magic, story, table)

if TYPE_CHECKING:
    AnyEvent = Event
else:
    AnyEvent = Union[*EVENTS.values()]
