"""The development score, with the sentences shared among the processes."""

from collections.abc import Sequence

from dataset_scripts.scoring import Score, score

from ..labelling import LayerSource, label_batch
from ..model import PnmaModel
from ..records import Sentence
from .processes import own_share, total_score
from .run import Run

# On fewer development arguments, chance outweighs the difference between two epochs, thresholds or ways of labelling.
ARGUMENTS_TO_CHOOSE = 2000


def dev_score(run: Run, layers: LayerSource | None, use_memory: bool = False) -> Score:
    """The score with the annotated predicates, and without the lessons."""
    share = own_share(run.accelerator, len(run.splits.dev))
    gold = [run.splits.dev[number] for number in share]
    own_layers = layers and (lambda numbers: layers([share[number] for number in numbers]))
    return total_score(corpus_score(run.model, gold, own_layers, use_memory))


def corpus_score(model: PnmaModel, gold: Sequence[Sentence], layers: LayerSource | None, use_memory: bool) -> Score:
    """The same score on any checked sentences, in this process alone."""
    system = label_batch(model, [(s, s.predicates) for s in gold], use_memory=use_memory, layers=layers)
    return score(gold, [sentence for sentence in system if isinstance(sentence, Sentence)])
