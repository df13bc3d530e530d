"""Failures that are told to the user in one message, without a traceback."""


class WorkspaceError(Exception):
    """Something outside the input went wrong. The message says what to do next."""


class InputError(WorkspaceError):
    """A file, a name or an option cannot be used as given."""


class ModelUnavailableError(WorkspaceError):
    """The embedding model cannot be fetched. The records are in all the same."""


class InvalidRowError(ValueError):
    """One row cannot be used. It is set aside with this cause and the others go in."""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
