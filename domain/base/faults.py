"""One thing that is wrong with a document."""

from delvelog.domain.base.values import Frozen


class Fault(Frozen):
    problem: str
    path: str
    # What a misspelt name was probably meant to be.
    nearest: str | None = None

    def __str__(self) -> str:
        guess = f"; did you mean {self.nearest!r}?" if self.nearest else ""
        return f"{self.problem}{guess} - at `{self.path}`"
