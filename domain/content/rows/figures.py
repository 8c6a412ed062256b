"""The bounded figures that rows are made of, since authors write rows too."""

from typing import Annotated

from msgspec import Meta

RollBonus = Annotated[int, Meta(ge=-100, le=100)]
Feet = Annotated[int, Meta(ge=0, le=10_000)]
Percent = Annotated[int, Meta(ge=0, le=100)]
Tally = Annotated[int, Meta(ge=0, le=1_000)]
Rounds = Annotated[int, Meta(ge=0, le=10**7)]
Score = Annotated[int, Meta(ge=3, le=18)]
