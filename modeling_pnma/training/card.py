"""The model card that both phases write."""

from typing import Any

import yaml

from ..model import PnmaModel

_CITATIONS = """\
- Ishan Jindal, Ranit Aharonov, Siddhartha Brahma, Huaiyu Zhu and Yunyao Li. *Improved Semantic Role Labeling using
  Parameterized Neighborhood Memory Adaptation.*
- Zhuosheng Zhang, Shexia He, Zuchao Li and Hai Zhao. *Attentive Semantic Role Labeling with Boundary Indicator.*"""


def model_card(model: PnmaModel, record: dict[str, Any]) -> str:
    """`record` has a part for each phase that has run, as in `training.json`."""
    config = model.config
    phases = {name: record[name] for name in ("train", "adapt") if name in record}
    last = [*phases.values()][-1]
    scores = {"without memory": last.get("score_without_memory", last["score"])}
    if "adapt" in phases:
        scores["with memory"] = last["score"]
    dev = ", ".join(last["dev"])
    result = {
        "task": {"type": "token-classification", "name": "Semantic role labelling"},
        "dataset": {"type": dev, "name": dev, "split": "validation"},
        "metrics": [{"type": "f1", "name": f"F1 {kind}", "value": round(s["f1"], 2)} for kind, s in scores.items()],
    }
    metadata = {
        "library_name": "transformers",
        "pipeline_tag": "token-classification",
        "tags": ["semantic-role-labeling", "pnma"],
        "language": config.language,
        **({"base_model": config.encoder_name} if config.encoder_name else {}),
        "model-index": [{"name": "PNMA", "results": [result]}],
    }
    rows = [f"| {kind} | {s['precision']:.2f} | {s['recall']:.2f} | {s['f1']:.2f} |" for kind, s in scores.items()]
    recipe = yaml.safe_dump({name: phase["recipe"] for name, phase in phases.items()}, sort_keys=False)
    sections = [
        f"---\n{yaml.safe_dump(metadata, sort_keys=False)}---",
        "# PNMA semantic role labeller",
        f"Finds who did what to whom, with roles on {config.style}.",
        f'```python\nfrom transformers import AutoModel\n\nmodel = AutoModel.from_pretrained("PATH_OR_REPO", '
        f"trust_remote_code=True)\n{_usage(model)}\n```",
        "## Results",
        f"{last['score']['name']}, with gold predicates, on {dev}. The best epoch was chosen on the same data.",
        "\n".join(["| Labelling | Precision | Recall | F1 |", "|---|---|---|---|", *rows]),
        _memory_note(model),
        "## Training",
        f"{last['sentences']:,} sentences with {last['predicates']:,} predicates, from {', '.join(last['train'])}. "
        "The corpus's own credit and licence apply. The checkpoint holds word lists from it, and "
        + ("its sentences." if model.texts else "no sentences."),
        f"```yaml\n{recipe}```",
        "## Methods",
        _CITATIONS,
    ]
    return "\n\n".join(sections) + "\n"


def _usage(model: PnmaModel) -> str:
    if model.config.lemma_size or model.config.pos_size:
        return "# It needs lemmas and parts of speech: give model.label_sentences the records of a CoNLL file."
    return 'print(model.label_words([["She", "left", "."]], predicates=[[1]])[0].to_dict())'


def _memory_note(model: PnmaModel) -> str:
    if model.memory is None:
        return "The model has no memory."
    use = "is used by default" if model.config.use_memory else "scored worse, so it is used only with `memory=True`"
    return f"The memory has {len(model.memory):,} entries and {use}."
