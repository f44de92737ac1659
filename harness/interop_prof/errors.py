"""The two ways a command fails. The command line catches both, prints the message and exits."""


class ProfilerError(Exception):
    """The job cannot be done. The message gives the cause, then the cure."""

    status = 125


class UsageError(ProfilerError):
    """The command line is wrong."""

    status = 2


class OutOfMemoryError(ProfilerError):
    pass
