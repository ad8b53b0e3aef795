"""The development score, with the sentences shared among the processes."""

from dataset_scripts.scoring import Score, score

from ..labelling import LayerSource, label_batch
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
    system = label_batch(run.model, [(s, s.predicates) for s in gold], use_memory=use_memory, layers=own_layers)
    return total_score(score(gold, [sentence for sentence in system if isinstance(sentence, Sentence)]))
