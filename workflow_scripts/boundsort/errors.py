"""The one error that users are meant to see."""


class InputError(ValueError):
    """Something the user can put right. Each argument names one cause and its remedy."""

    def __str__(self) -> str:
        return "\n".join(map(str, self.args))
