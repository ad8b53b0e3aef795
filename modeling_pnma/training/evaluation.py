"""The development score of the model without its memory, with the sentences shared among the processes."""

from dataset_scripts.scoring import Score, score

from ..labelling import LayerSource, label_batch
from ..records import Sentence
from .processes import own_share, total_score
from .run import Run


def base_score(run: Run, layers: LayerSource | None) -> Score:
    share = own_share(run.accelerator, len(run.corpus.dev))
    gold = [run.corpus.dev[number] for number in share]
    own_layers = layers and (lambda numbers: layers([share[number] for number in numbers]))
    system = label_batch(run.model, [(sentence, sentence.predicates) for sentence in gold], layers=own_layers)
    return total_score(score(gold, [sentence for sentence in system if isinstance(sentence, Sentence)]))
