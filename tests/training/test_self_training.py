import json
from dataclasses import replace

import pytest
from toy import SMALL, pnma, roles, toy_corpus

from dataset_scripts import read_sentences
from dataset_scripts.scoring import score
from modeling_pnma import Argument, PnmaError, Sentence, load
from modeling_pnma.frames import likeliest_compatible
from modeling_pnma.text.limits import MAX_WORDS
from modeling_pnma.training import adapt, ensemble, train


def test_the_likeliest_arguments_that_fit_together():
    found = [("ARG0", 0, 2, 0.5), ("ARG1", 1, 3, 0.6), ("ARG1", 5, 6, 0.4), ("ARGM-TMP", 3, 4, 0.4)]
    arguments = [Argument(role, (first, stop), p) for role, first, stop, p in [*found, ("ARGM-TMP", 0, 1, 0.4)]]
    assert [a.words for a in likeliest_compatible(arguments, "spans")] == [(0, 1), (1, 3), (3, 4)]
    assert [a.words for a in likeliest_compatible(arguments, "heads")] == [(0, 1), (1, 3), (3, 4), (5, 6)]


def test_probabilities_are_averaged_over_the_models(base):
    sharp, flat = load(base, least_score=0), load(base, least_score=0)
    flat.config.temperature = 3 * sharp.config.temperature
    sentences = [Sentence(sentence.words) for sentence in toy_corpus(20, 5)]

    def chances(labelled):
        frames = ((n, frame) for n, sentence in enumerate(labelled) for frame in sentence.frames)
        return {(n, frame.predicate, a.role, a.words): a.score for n, frame in frames for a in frame.arguments}

    first, second = (chances(model.label_sentences(sentences)) for model in (sharp, flat))
    together = chances(ensemble.pseudo_labels([sharp, flat], sentences))
    sure = {key: (first[key] + second[key]) / 2 for key in first if min(first[key], second[key]) > 0.5}
    assert len(sure) > 20 and {key: together[key] for key in sure} == pytest.approx(sure, abs=2e-4)


def test_a_guessed_sense_is_left_out(base):
    model, sentence = load(base), next(s for s in toy_corpus(9, 5) if s.frames)
    lexicon, word = model.vocabulary.lexicon, sentence.words[sentence.predicates[0]]
    lexicon.candidates = lambda words, at, known=lexicon.candidates: {} if words[at] == word else known(words, at)
    frame = ensemble.pseudo_labels([model], [Sentence(sentence.words)])[0].frames[0]
    assert frame.roleset is None and frame.arguments


def test_a_model_learns_from_text_that_others_labelled(adapted, with_states, toy_files, encoder, tmp_path, capsys):
    gold, text, labelled = toy_corpus(150, 7), tmp_path / "text.txt", tmp_path / "labelled.jsonl"
    text.write_text("".join(" ".join(sentence.words) + "\n" for sentence in gold))
    pnma("pseudo-label", text, "--lines", "--models", adapted, with_states, "--output", labelled)
    assert "150 sentences labelled" in capsys.readouterr().err
    assert score(gold, list(read_sentences(labelled))).f1 > 90

    settings = ["--encoder", encoder, "--epochs", 4, "--fold-case", "--restyle", 0.3, "--credit", "Toys; CC0"]
    pnma("train", *toy_files["spans"], *SMALL, *settings, "--pseudo-labelled", labelled, "--output", tmp_path / "new")
    record = json.loads((tmp_path / "new" / "training.json").read_text())["train"]
    assert record["sentences"] == 150 and record["pseudo_labelled"]["sentences"] > 50
    card = (tmp_path / "new" / "README.md").read_text()
    assert "model-labelled sentences from labelled.jsonl" in card and "- Toys; CC0" in card

    model = load(tmp_path / "new")
    lower, upper = ([replace(s, words=list(map(case, s.words))) for s in gold[:20]] for case in (str.lower, str.upper))
    assert list(map(roles, model.label_sentences(upper))) == list(map(roles, model.label_sentences(lower)))


def test_a_refused_sentence_is_named_and_the_others_are_written(base, tmp_path, capsys):
    records = [toy_corpus(1, 5)[0].words, ["word"] * (MAX_WORDS + 1), toy_corpus(1, 6)[0].words]
    (given := tmp_path / "given.jsonl").write_text("".join(json.dumps({"words": words}) + "\n" for words in records))
    with pytest.raises(SystemExit, match="1 record was refused"):
        pnma("pseudo-label", given, "--models", base, "--output", tmp_path / "labelled.jsonl")
    assert "given.jsonl:2: " in capsys.readouterr().err
    assert [sentence.words for sentence in read_sentences(tmp_path / "labelled.jsonl")] == records[::2]


@pytest.mark.parametrize("flags", [["--restyle", 0.2], ["--fold-case"]])
def test_fine_tuning_refuses_what_needs_the_first_corpus(base, toy_files, tmp_path, flags):
    with pytest.raises(SystemExit, match=f"fine-tuning cannot take .*{flags[0]}, which needs"):
        pnma("train", "--start-from", base, "--train", toy_files["spans"][3], *flags, "--output", tmp_path)


def test_training_that_goes_on_can_begin_to_fold_case(base, toy_files, tmp_path):
    pnma("train", "--start-from", base, *toy_files["spans"], "--fold-case", "--epochs", 1, "--output", tmp_path)
    assert load(tmp_path).embedder.encoder_words(Sentence(["BIG", "NEWS"])) == ["big", "news"]


def test_python_refuses_the_other_phases_options(base, toy_files):
    corpus = toy_files["spans"][1]
    with pytest.raises(PnmaError, match="train has no setting 'test'"):
        train(corpus, corpus, test=corpus)
    with pytest.raises(PnmaError, match="adapt has no setting 'dependencies'"):
        adapt(base, corpus, corpus, dependencies=corpus)
