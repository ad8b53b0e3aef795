"""The outcome of scoring: counts that add up across shards, and the figures that follow from them."""

from dataclasses import dataclass, field
from typing import Any

from modeling_pnma.errors import PnmaError, counted
from modeling_pnma.frames import Style

from .counts import Counts, add_by_name
from .table import format_table


@dataclass(frozen=True)
class Score:
    """The result of scoring.

    `precision`, `recall` and `f1` are in percent and belong to the score that `name` names.
    """

    # None until a sentence has been seen.
    style: Style | None = None
    senses: bool = False
    sentences: int = 0
    unannotated_sentences: int = 0
    roles: dict[str, Counts] = field(default_factory=dict)
    # All that is counted besides the roles. `measures` combines these into what is reported.
    parts: dict[str, Counts] = field(default_factory=dict)

    def __add__(self, other: "Score") -> "Score":
        if self.style is None or other.style is None:
            return self if other.style is None else other
        if self.name != other.name:
            raise PnmaError(f"cannot add two different scores: {self.name} and {other.name}")
        return Score(
            self.style,
            self.senses,
            self.sentences + other.sentences,
            self.unannotated_sentences + other.unannotated_sentences,
            add_by_name(self.roles, other.roles),
            add_by_name(self.parts, other.parts),
        )

    def __radd__(self, other: int) -> "Score":
        """Lets `sum` start from its default of 0."""
        return self if other == 0 else NotImplemented

    @property
    def name(self) -> str:
        if self.style == "heads":
            return "CoNLL-2009 labelled, " + ("with senses (official)" if self.senses else "arguments only")
        return "CoNLL-2005 spans" if self.style else "No sentences"

    @property
    def measures(self) -> dict[str, Counts]:
        """Every precision and recall that is reported, whichever of them is the headline."""
        arguments, predicates = sum(self.roles.values(), Counts()), self._part("predicates")
        if self.style != "heads":
            return {"arguments": arguments, "verbs": self._part("verbs"), "predicates": predicates}
        return {
            "arguments": arguments,
            "arguments_and_senses": arguments + self._part("senses"),
            "unlabelled_arguments": self._part("unlabelled_arguments"),
            "unlabelled_arguments_and_predicates": self._part("unlabelled_arguments") + predicates,
            "propositions": self._part("propositions"),
            "senses": self._part("senses"),
            "predicates": predicates,
        }

    @property
    def accuracies(self) -> dict[str, Counts]:
        """Shares of the gold items. Rolesets are left out unless both sides have some."""
        whole = {"exact_sentences": self._part("exact_sentences")}
        if self.style != "heads":
            whole = {"perfect_propositions": self._part("propositions")}
        rolesets = self._part("rolesets")
        return whole | ({"rolesets": rolesets} if rolesets.predicted else {})

    @property
    def headline(self) -> Counts:
        return self.measures["arguments_and_senses" if self.style == "heads" and self.senses else "arguments"]

    @property
    def precision(self) -> float:
        return self.headline.precision

    @property
    def recall(self) -> float:
        return self.headline.recall

    @property
    def f1(self) -> float:
        return self.headline.f1

    @property
    def correct(self) -> int:
        return self.headline.correct

    @property
    def gold(self) -> int:
        return self.headline.gold

    @property
    def predicted(self) -> int:
        return self.headline.predicted

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            **self.headline.to_dict(),
            "sentences": self.sentences,
            "unannotated_sentences": self.unannotated_sentences,
            **{name: counts.to_dict() for name, counts in self.measures.items()},
            **{
                name: {"accuracy": counts.recall, "correct": counts.correct, "total": counts.gold}
                for name, counts in self.accuracies.items()
            },
            **({"spurious_arguments": self._part("spurious_arguments").predicted} if self.style == "spans" else {}),
            "roles": {role: counts.to_dict() for role, counts in sorted(self.roles.items())},
        }

    def table(self) -> str:
        notes = []
        if self.unannotated_sentences:
            notes.append(f"Sentences not scored, because gold does not annotate them: {self.unannotated_sentences}")
        if spurious := self._part("spurious_arguments").predicted:
            notes.append(f"Arguments of predicates not in gold (excess here, skipped by srl-eval.pl): {spurious}")
        title = f"{self.name}: F1 {self.f1:.2f} on {counted(self.sentences, 'sentence')}"
        blocks = [{"overall": self.headline}, dict(sorted(self.roles.items())), self.measures]
        return "\n".join([title, "", format_table(blocks, self.accuracies), *notes])

    def _part(self, name: str) -> Counts:
        return self.parts.get(name, Counts())
