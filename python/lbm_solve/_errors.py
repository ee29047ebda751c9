class Error(RuntimeError):
    """A run has failed. The message is the one that the command would print."""


class InputError(Error, ValueError):
    """The case or an argument is at fault. The message has the place, the cause and the remedy."""


class Diverged(Error):
    """The flow is no longer a number. The message says where and when it began."""


class FlowWarning(UserWarning):
    """A simulation's result may be wrong."""
