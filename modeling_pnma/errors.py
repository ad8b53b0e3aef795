"""The one kind of exception that means "the input is at fault, not the program"."""


class PnmaError(ValueError):
    """A problem that the user can mend. The message is one line and names the file, record or setting."""


class SentenceError(PnmaError):
    """A fault within one sentence, at its `row`th line. The reader or writer that knows the file adds the place."""

    def __init__(self, cause: str, row: int = 0) -> None:
        super().__init__(cause)
        self.row = row
