"""The failures that a user can mend. Each message names the place, the cause and the remedy."""


class InputError(ValueError):
    """A file, a table or an option can't be used. Commands exit with 2."""


class BusyError(TimeoutError):
    """Another process held the warehouse for longer than the lock timeout. Commands exit with 1."""
