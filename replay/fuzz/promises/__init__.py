"""The evidence that a trial keeps, to tell whether the engine kept its promises."""
