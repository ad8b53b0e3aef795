import sys

import pytest

from modeling_pnma.text.splitting import Splitter

SAMPLES = {
    "en": "They said that the mayor would not be there before the end of the week.",
    "de": "Der Zug ist heute wegen eines Sturms nicht mehr nach Kiel gefahren.",
    "fr": "Nous avons vendu la maison parce que les enfants sont partis.",
    "es": "Los vecinos dijeron que ellos nunca habían visto una tormenta como esta.",
    "fi": "Hän sanoi, että juna ei ole vielä tullut, mutta me odotimme sitä.",
    "ru": "Поезд сегодня не пришёл, потому что был сильный ветер.",
    "zh": "火车今天因为大风没有开。",
}


def flags(text, language="en", **options):
    return [bool(sentence.notice) for sentence in Splitter(language, check_language=True, **options).split(text)]


@pytest.mark.parametrize("language", ["en", "de", "fi", "zh"])
def test_only_the_models_language_passes(language):
    assert {code: flags(text, language) for code, text in SAMPLES.items()} == {c: [c != language] for c in SAMPLES}


@pytest.mark.parametrize(
    "text",
    [
        "kids dance",
        "men die",
        "Ben met van driver",
        "war hero met mayor, son sang",
        "man bites dog",
        "UN, EU SAY DAS PLAN FAILS",
        "de la rosa wins le mans",
        "Los Angeles Hosts Dia De Los Muertos",
        "pour soy sauce, stir, serve al dente",
        "naïve café owner sends résumé",
        "IL-6 binds α β γ δ subunits",
        "She wrote Привет всем моим друзьям on the card.",
        "𝐛𝐢𝐠 𝐬𝐚𝐥𝐞 ends ｔｏｄａｙ",
        "12 345 🙂 !!!",
    ],
)
def test_terse_english_is_kept(text):
    assert flags(text) == [False]


def test_sentences_are_judged_one_by_one_and_short_ones_by_their_paragraph():
    assert flags(f"{SAMPLES['en']} {SAMPLES['de']} Prices rose.") == [False, True, False]
    assert flags(f"{SAMPLES['de']} Nie wieder! {SAMPLES['de']}") == [True, True, True]
    assert flags(f"{SAMPLES['de']} Prices rose. Men die. {SAMPLES['de']}") == [True, False, False, True]
    assert (
        flags(f"{SAMPLES['de']}\n\nPrices rose.") == flags(f"{SAMPLES['de']}\nprices rose", lines=True) == [True, False]
    )


@pytest.mark.parametrize(
    "text", ["Die Regierung hat am Freitag neue Gesetze beschlossen.", "Hallitus päätti uusista veroista ja tuista."]
)
def test_spelling_decides_where_function_words_are_few(text):
    assert flags(text) == [True]


def test_function_words_alone_find_the_clear_cases(monkeypatch):
    monkeypatch.setitem(sys.modules, "py3langid", None)
    assert [code for code, text in SAMPLES.items() if flags(text) == [False]] == ["en"]


def test_without_evidence_or_the_wish_nothing_is_checked():
    assert flags(SAMPLES["de"], "xx") == flags(SAMPLES["de"], "et") == flags(SAMPLES["ru"], "xx") == [False]
    assert Splitter().split(SAMPLES["de"])[0].notice is None
