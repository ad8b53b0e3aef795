"""Frames to tags and back. Tags exist only between here and the decoder."""

from collections.abc import Iterable

from ..frames import NUMBERED_ROLE, OUTSIDE, Frame, Style, bio_tags, expressible

BOUNDARIES = ("<BOA>", "<EOA>")


def head_tags(frame: Frame, length: int, boundaries: bool) -> list[str]:
    """With `boundaries`, the words just outside the stretch that holds predicate and arguments are marked."""
    roles = {argument.words[0]: argument.role for argument in expressible(frame, "heads")}
    if boundaries:
        stretch = [frame.predicate, *roles]
        roles |= dict(zip((min(stretch) - 1, max(stretch) + 1), BOUNDARIES, strict=True))
    return [roles.get(position, OUTSIDE) for position in range(length)]


class TagScheme:
    """The tags of one model: BIO for spans, one per role for heads. Tag 0 is always `O`."""

    def __init__(self, style: Style, roles: Iterable[str], boundaries: bool = False) -> None:
        self.style = style
        self.boundaries = boundaries
        # Per tag: its role, and the tag that carries its span on to the next word.
        self.roles: list[str | None] = [None]
        self.continuation: list[int | None] = [None]
        self.names = [OUTSIDE]
        if style == "spans":
            for role in ["V", *roles]:
                self.names += [f"B-{role}", f"I-{role}"]
                self.roles += [role, role]
                self.continuation += [len(self.names) - 1] * 2
        else:
            self.roles += roles
            self.names += [role for role in self.roles if role is not None]
            if boundaries:
                self.names += BOUNDARIES
                self.roles += [None, None]
            self.continuation *= len(self.names)
        self.ids = {name: tag for tag, name in enumerate(self.names)}
        self.verb = self.ids["B-V"] if style == "spans" else None
        self.openings = {self.opening(role) for role in self.roles if role and role != "V"}
        # The tags that may open only once in a frame.
        self.unique = {
            tag for tag, name in enumerate(self.names) if style == "spans" and NUMBERED_ROLE.fullmatch(name[2:])
        } - set(self.continuation)

    def __len__(self) -> int:
        return len(self.names)

    def opening(self, role: str) -> int:
        """The tag of an argument's first word."""
        return self.ids[self.opening_name(role)]

    def opening_name(self, role: str) -> str:
        return f"B-{role}" if self.style == "spans" else role

    def may_follow(self, previous: int | None, tag: int) -> bool:
        """Whether `tag` may come after `previous`, which is None at the first word."""
        is_inside = self.continuation[tag] == tag
        return not is_inside or (previous is not None and self.continuation[previous] == tag)

    def names_of(self, frame: Frame, length: int) -> list[str]:
        return bio_tags(frame, length) if self.style == "spans" else head_tags(frame, length, self.boundaries)

    def encode(self, frame: Frame, length: int) -> list[int]:
        """One tag for each word. Roles that the scheme lacks become `O`."""
        return [self.ids.get(name, 0) for name in self.names_of(frame, length)]
