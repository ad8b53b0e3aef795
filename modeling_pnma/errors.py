"""The one kind of exception that means "the input is at fault, not the program"."""


class PnmaError(ValueError):
    """A problem that the user can mend. The message is one line and names the file, record or setting."""
