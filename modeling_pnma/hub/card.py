"""The model card, made from the record of the model's training."""

import re
from typing import Any

import yaml
from huggingface_hub import EvalResult, ModelCard, ModelCardData

from ..network import PnmaNetwork
from ..text.limits import MAX_PREDICATES, MAX_WORDS
from .checkpoint import CARD_FILE
from .export import HUB_TASK
from .seals import has_seal, is_as_generated, sealed

_OUR_TAG = re.compile(r"\A---\s.*?^- pnma\s.*?^---", re.DOTALL | re.MULTILINE)
_FORMS_CREDIT = "Inflected forms from LemmInflect, after the NLM's SPECIALIST Lexicon; MIT, (C) 2019 Brad Jascob"
_CARD_TEMPLATE = """\
---
{{ card_data }}
---

# {{ name }}

This is a semantic role labeller. For each predicate of a sentence it finds the arguments, which say who did what to
whom, when and where. It marks each argument {{ "as a span of words" if config.style == "spans" else "by its head" }}.

## Use

With {{ needs }} installed{{ "" if repo_id else ", from this folder" }}:

```python
{% if needs_tags -%}
from modeling_pnma import Frame, Sentence
{% endif -%}
{% if with_code -%}
from transformers import AutoModel

model = AutoModel.from_pretrained("{{ repo_id or "." }}", trust_remote_code=True)
{% else -%}
import modeling_pnma

model = modeling_pnma.load("{{ repo_id or "." }}")
{% endif -%}
for sentence in model.{{ call }}:
    for frame in sentence.frames:
        print(frame.roleset, [(argument.role, argument.text) for argument in frame.arguments])
```
{% if last %}
## Results

{{ last.score.name }}, with gold predicates, on {{ last.dev | join(", ") or "held-out training sentences" }}.
Training made its choices on the same data, so new text will score lower.

| Labelling | Precision | Recall | F1 |
|---|---|---|---|
{% for kind, score in scores.items() -%}
| {{ kind }} | {{ "%.2f | %.2f | %.2f" | format(score.precision, score.recall, score.f1) }} |
{% endfor %}
{% if last.test -%}
On {{ last.test.files | join(", ") }}, which it was not trained on, the F1 is \
{{ "%(f1).2f (precision %(precision).2f, recall %(recall).2f)" % last.test.score }}.
{% for credit in last.test.credits.values() -%}
That corpus is {{ credit }}.
{% endfor %}
{% endif -%}
{% if entries is none -%}
The model has no memory.
{% elif config.use_memory -%}
The memory has {{ number(entries) }} entries and is used by default.
{% else -%}
The memory has {{ number(entries) }} entries and scored worse, so it is used only with `memory=True`.
{% endif -%}
{% if lessons -%}
Sentences taught after these figures were measured: {{ number(lessons) }}.
{% endif -%}
{% for update in updates -%}
{% if update.kind == "fine-tuning" -%}
After these figures were measured, the model was fine-tuned on {{ number(update.sentences) }} sentences from \
{{ update.train | join(", ") }}.
{% if update.score -%}
That took its F1 on {{ number(update.score.sentences) }} held-out sentences from \
{{ "%.2f to %.2f" | format(update.score_before.f1, update.score.f1) }}.
{% endif -%}
{% elif update.kind == "refit" -%}
After these figures were measured, `pnma refit` trained the model again on {{ update.train | join(", ") }}, \
but not its roles. Its development F1 was {% for name, f1 in update.figures.items() %}{{ f1 }} for {{ name }}\
{{ "." if loop.last else ", " }}{% endfor %}
{% else -%}
After these figures were measured, {{ number(update.entries) }} entries from {{ update.train | join(", ") }} joined \
the memory.
{% endif -%}
{% endfor %}
## Data

{% for script, phase in phases.items() -%}
`{{ script }}.py` learnt from {{ number(phase.sentences) }} sentences with {{ number(phase.predicates) }} predicates, \
from {{ phase.train | join(", ") }}.
{% if phase.extra -%}
It also had {{ number(phase.extra_sentences) }} sentences from {{ phase.extra | join(", ") }}.
{% endif -%}
{% if phase.pseudo_labelled -%}
And it had {{ number(phase.pseudo_labelled.sentences) }} model-labelled sentences from \
{{ phase.pseudo_labelled.files | join(", ") }}.
{% endif -%}
{% endfor -%}
{% if public and not has_text -%}
The checkpoint holds word lists from the data, and the sentences of {{ public | join(" and ") }}.
{% else -%}
The checkpoint holds word lists from the data, and {{ "its" if has_text else "no" }} sentences.
{% endif -%}
The credit and licence of the data{{ ", and of the encoder," if config.encoder_config else "" }} apply.
{% if credits %}
{% for credit in credits -%}
- {{ credit }}
{% endfor -%}
{% endif %}
## Recipe

```yaml
{{ recipe }}```
{% endif %}
## Limits

- Accuracy falls on text that is unlike the training data, and on rare predicates.
- Each sentence is labelled alone, so an argument in another sentence is not found.
- A sentence may have {{ number(max_words) }} words and {{ number(max_predicates) }} predicates.
{% if not config.predicate_size -%}
- The predicates must be given.
{% endif %}
## Methods

- Ishan Jindal, Ranit Aharonov, Siddhartha Brahma, Huaiyu Zhu and Yunyao Li. *Improved Semantic Role Labeling using
  Parameterized Neighborhood Memory Adaptation.*
- Zhuosheng Zhang, Shexia He, Zuchao Li and Hai Zhao. *Attentive Semantic Role Labeling with Boundary Indicator.*
"""


def is_edited_card(text: str) -> bool:
    """Whether this began as a generated card and was changed. Any other README is none of the model's."""
    return (has_seal(CARD_FILE, text) or bool(_OUR_TAG.match(text))) and not is_as_generated(CARD_FILE, text)


def model_card(model: PnmaNetwork, repo_id: str | None = None, with_code: bool = True) -> str:
    """The card's text. `model.record` has a part for each phase of training that has run."""
    phases = {name: model.record[name] for name in ("train", "adapt") if name in model.record}
    name, last = repo_id.rpartition("/")[2] if repo_id else "PNMA", next(reversed(phases.values()), None)
    updates, public = model.record.get("updates", []), model.public_texts.credits
    credits = {corpus: credit for part in [*phases.values(), *updates] for corpus, credit in part["credits"].items()}
    pseudo = [part["credit"] for phase in phases.values() if (part := phase.get("pseudo_labelled")) and part["credit"]]
    card = ModelCard.from_template(
        _card_metadata(model, name, last, list(credits)),
        template_str=_CARD_TEMPLATE,
        name=name,
        repo_id=repo_id,
        config=model.config,
        phases=phases,
        last=last,
        scores=last and _card_scores(last),
        credits=dict.fromkeys(
            [*(credits | public).values(), *pseudo, *[_FORMS_CREDIT] * bool(model.vocabulary.lexicon.paradigms)]
        ),
        updates=updates,
        public=list(public),
        recipe=yaml.safe_dump({name: phase["recipe"] for name, phase in phases.items()}, sort_keys=False),
        entries=None if model.memory is None else len(model.memory),
        lessons=len(model.lessons),
        has_text=bool(model.texts) or any(lesson.words for lesson in model.lessons),
        max_words=MAX_WORDS,
        max_predicates=MAX_PREDICATES,
        number="{:,}".format,
        **_card_usage(model, with_code),
    )
    return sealed(CARD_FILE, f"{card}\n\n")


def _card_scores(phase: dict[str, Any]) -> dict[str, Any]:
    if "score_without_memory" not in phase:
        return {"without memory": phase["score"]}
    return {"with memory": phase["score"], "without memory": phase["score_without_memory"]}


def _card_metadata(model: PnmaNetwork, name: str, last: dict[str, Any] | None, datasets: list[str]) -> ModelCardData:
    results = None
    if last:
        datasets, dev = datasets or [_dataset_id(last["train"][0])], last["dev"] or last["train"]
        task: dict[str, Any] = {"task_type": HUB_TASK, "task_name": "Semantic role labelling"}
        task |= {"dataset_type": _dataset_id(dev[0]), "dataset_name": ", ".join(dev), "dataset_split": "validation"}
        scores = _card_scores(last).items()
        results = [
            EvalResult(metric_type="f1", metric_name=f"F1 {kind}", metric_value=round(score["f1"], 2), **task)
            for kind, score in scores
        ]
    return ModelCardData(
        library_name="transformers",
        pipeline_tag=HUB_TASK,
        tags=["semantic-role-labeling", "pnma", *(model.model_tags or ())],
        language=_hub_language(model.config.language),
        base_model=model.config.encoder_name,
        datasets=datasets or None,
        model_name=name if results else None,
        eval_results=results,
    )


def _hub_language(code: str) -> str | None:
    """The Hub takes only ISO 639 codes, and a word of its own for what spaCy calls xx."""
    language = re.split("[-_]", code.lower())[0]
    if language in ("xx", "mul"):
        return "multilingual"
    return language if re.fullmatch("[a-z]{2,3}", language) else None


def _dataset_id(file: str) -> str:
    """A name that a Hub repo could have, since the Hub refuses a card with any other dataset."""
    return "-".join(re.findall("[A-Za-z0-9]+", file.partition(".")[0])) or "corpus"


def _card_usage(model: PnmaNetwork, with_code: bool) -> dict[str, Any]:
    """The call that the card shows, and what must be installed for it."""
    config = model.config
    if needs_tags := bool(config.lemma_size or config.pos_size):
        sentence = '["She", "left"], [Frame(1)], lemmas=["she", "leave"], pos=["PRP", "VBD"]'
        needs, call = "", f"label_sentences([Sentence({sentence})])"
    elif config.predicate_size:
        needs, call = "`torch`, `transformers` and `spacy`", 'label("The baker sold two loaves. She left.")'
    else:
        needs, call = "`torch` and `transformers`", 'label_words([["She", "left", "."]], predicates=[[1]])'
    needs = "the `pnma` package" if needs_tags or not with_code else needs
    return {"needs": needs, "call": call, "needs_tags": needs_tags, "with_code": with_code}
