"""The exceptions that mean "the input is at fault, not the program", and the wording of counts in messages."""


class PnmaError(ValueError):
    """A problem that the user can mend. The message is one line and names the file, record or setting."""


class SentenceError(PnmaError):
    """A fault within one sentence, at its `row`th line. The reader or writer that knows the file adds the place."""

    def __init__(self, cause: str, row: int = 0) -> None:
        super().__init__(cause)
        self.row = row


def counted(count: int, singular: str, plural: str = "") -> str:
    """Puts a number before the words that agree with it: "1 record", "2,000 records", or "1 entry is"."""
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"
