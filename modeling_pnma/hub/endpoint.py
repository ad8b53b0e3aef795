"""The two files with which Hugging Face Inference Endpoints serves a checkpoint."""

from .seals import sealed

HANDLER_FILE = "handler.py"
REQUIREMENTS_FILE = "requirements.txt"

_HANDLER = '''"""Serves this semantic role labeller on Hugging Face Inference Endpoints."""

from transformers import pipeline


class EndpointHandler:
    def __init__(self, path=""):
        self.labeller = pipeline("semantic-role-labeling", model=str(path or "."), trust_remote_code=True)

    def __call__(self, data):
        """Labels `data["inputs"]`: a text, a list of texts, or {"words": [[...], ...], "predicates": [[...], ...]}."""
        inputs, parameters = data.get("inputs"), data.get("parameters") or {}
        if isinstance(inputs, dict) and "words" in inputs:
            sentences = self.labeller.model.label_words(inputs["words"], inputs.get("predicates"), **parameters)
            return [sentence.to_dict() for sentence in sentences]
        if not isinstance(inputs, (str, list)):
            raise ValueError('send a text or a list of texts, as in {"inputs": "She left."}')
        return self.labeller(inputs, **parameters)


'''
_REQUIREMENTS = "spacy>=3.8\nsafetensors>=0.8\ntorch>=2.11\ntransformers>=5.17,<6\n"


def endpoint_files() -> dict[str, str]:
    """The text of each file, by name."""
    return {name: sealed(name, text) for name, text in [(HANDLER_FILE, _HANDLER), (REQUIREMENTS_FILE, _REQUIREMENTS)]}
