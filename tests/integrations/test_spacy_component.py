import pickle
import shutil
import subprocess
import sys

import pytest
import spacy
from spacy.tokens import Doc

TEXT = "Kim sold two loaves. Pat  painted the boat today."
EXPECTED = [("sold", ["Kim", "two loaves"]), ("painted", ["Pat", "the boat", "today"])]


def with_component(source):
    nlp = spacy.blank("en")
    nlp.add_pipe("pnma", config={"model": str(source), "device": "cpu"})
    return nlp


@pytest.fixture(scope="module")
def nlp(adapted):
    return with_component(adapted)


def summary(doc):
    for argument in (argument for frame in doc._.frames for argument in frame["arguments"]):
        first, stop = argument["words"]
        assert doc[first:stop].text == doc.text[argument["start"] : argument["end"]] == argument["text"]
        assert argument["head"] is None or first <= argument["head"] < stop
    return [(doc[frame["predicate"]].text, [a["text"] for a in frame["arguments"]]) for frame in doc._.frames]


@pytest.mark.parametrize("own_sentences", [False, True])
def test_positions_count_in_the_docs_tokens(nlp, own_sentences):
    texts = ["", TEXT, " ", "", "Pat wanted bread.", ""]
    docs = list(nlp.pipe(map(spacy.pipeline.Sentencizer(), map(nlp.make_doc, texts)) if own_sentences else texts))
    assert [len(doc._.frames) for doc in docs] == [0, 2, 0, 0, 1, 0]
    assert summary(docs[1]) == summary(nlp(docs[1])) == EXPECTED
    assert Doc(nlp.vocab).from_bytes(docs[1].to_bytes())._.frames == docs[1]._.frames


def test_frames_follow_their_words_when_docs_are_joined_cut_or_retokenised(nlp):
    doc = nlp(TEXT)
    assert summary(Doc.from_docs([nlp("Pat wanted bread."), doc])) == [("wanted", ["Pat", "bread"]), *EXPECTED]
    assert summary(doc[5:].as_doc(copy_user_data=True)) == EXPECTED[1:]
    assert summary(doc[:3].as_doc(copy_user_data=True)) == summary(doc[1:5].as_doc(copy_user_data=True)) == []
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[2:4])
    assert summary(doc) == EXPECTED


def test_frames_can_be_replaced_also_in_a_doc_that_release_0_1_stored(nlp):
    doc = nlp.make_doc(TEXT)
    doc.user_data["._.", "frames", None, None] = nlp(TEXT)._.frames
    assert summary(doc) == EXPECTED
    doc._.frames = doc._.frames[1:]
    assert summary(doc) == EXPECTED[1:]


def test_a_saved_pipeline_needs_nothing_of_the_machine_that_saved_it(adapted, tmp_path):
    nlp = with_component(shutil.copytree(adapted, tmp_path / "model"))
    nlp.to_disk(tmp_path / "nlp")
    nlp.to_disk(tmp_path / "nlp")
    data = nlp.to_bytes()
    shutil.rmtree(tmp_path / "model")
    assert summary(spacy.load(tmp_path / "nlp")(TEXT)) == EXPECTED
    assert summary(with_component(tmp_path / "model").from_bytes(data)(TEXT)) == EXPECTED


def test_spacys_look_at_a_new_component_loads_no_model(tmp_path):
    """It looks for these attributes in the order of a set, and stops at the first that is absent."""
    component = with_component(tmp_path / "absent").get_pipe("pnma")
    assert not any(hasattr(component, name) for name in spacy.ty.ListenedToComponent.__annotations__)


def test_a_pickled_pipeline_labels_in_a_new_process(nlp):
    """As under the start method spawn, the default on macOS and Windows."""
    text = f"{TEXT} Kim sold <pad> </s>."
    expected = nlp(text)._.frames
    code = "import pickle, sys; nlp, text = pickle.load(sys.stdin.buffer); print(ascii(nlp(text)._.frames))"
    run = subprocess.run([sys.executable, "-c", code], input=pickle.dumps((nlp, text)), capture_output=True)
    assert run.stdout.decode().strip() == ascii(expected), run.stderr.decode()
