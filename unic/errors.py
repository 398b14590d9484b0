"""Errors that are meant for people: each says what happened and what to do."""


class UnicError(Exception):
    """Something that the user can mend. Shown as it is, without a traceback."""


class UnreadableImage(UnicError):
    """A file that is no usable photo. The message is the reason, without the file's name."""


class DamagedModel(UnicError):
    """A saved model whose files are not what was written, or make no sense."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"This model is damaged: {cause}. Get a new copy of it.")


class UnlikeConditions(UserWarning):
    """New cultivars are about to be learned from photos that are unlike the earlier ones."""


class Cancelled(UnicError):
    """Raised by a progress callback to stop the work that called it."""
