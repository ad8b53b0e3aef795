"""The lexicon and the lookup tables' keys, from the training corpus."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from dataset_scripts.frame_files import Roleset

from ..embedding.embedder import table_keys
from ..network import PnmaNetwork
from ..predicates.finder import sense_of
from ..predicates.lexicon import Lexicon, lexicon_key, roleset_words
from ..records import Sentence
from ..roles.conditioning import PredicateInput
from .english_forms import english_paradigms

# In place of a part of speech.
_SEEN_IN_AN_EXAMPLE = "e"


def frequent_keys(table: str, sentences: Sequence[Sentence]) -> list[str]:
    """Keys seen once are left to the unknown row, so that it is trained too."""
    counts = Counter(key for sentence in sentences for key in table_keys(table, sentence))
    return sorted(key for key, count in counts.items() if count > 1)


def build_lexicon(sentences: Sequence[Sentence], rolesets: Iterable[Roleset] = (), language: str = "en") -> Lexicon:
    """The lexicon of annotated sentences and frame files. An English one also gets inflected forms."""
    is_english = language == "en"
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    lemmas: dict[str, Counter[str]] = defaultdict(Counter)
    endings: Counter[str] = Counter()
    for sentence in sentences:
        keys = [lexicon_key(word) for word in sentence.words]
        for frame in sentence.frames:
            sense = sense_of(frame, sentence)
            counts[keys[frame.predicate]][sense] += 1
            # PropBank's lemma column names the frame file, such as "liken" for like.01.
            named = roleset_words(sense)[0]
            lemmas[sense][named if is_english and frame.roleset and "." in sense else frame.lemma or named] += 1
            if frame.roleset:
                endings["." + sense.rpartition(".")[2] if "." in sense else ""] += 1

    aliases: dict[str, dict[str, str]] = defaultdict(dict)
    descriptions, functions = {}, {}
    # Without senses in the corpus there is nothing to tie the frame files' rolesets to.
    for roleset in rolesets if endings else ():
        descriptions[roleset.id], functions[roleset.id] = roleset.roles, roleset.functions
        for alias, part_of_speech in [*roleset.aliases, *_forms_in_examples(roleset)]:
            first, *rest = alias.lower().replace(" ", "_").split("_")
            # "turn_down" is an alias of the word "turn"; the light verb in "make_sale" is none of sell.01's.
            if not rest or rest == roleset_words(roleset.id)[1:]:
                aliases[first][roleset.id] = "".join(sorted({*aliases[first].get(roleset.id, ""), *part_of_speech}))

    return Lexicon(
        counts={word: dict(senses) for word, senses in counts.items()},
        lemmas={sense: seen.most_common(1)[0][0] for sense, seen in lemmas.items()},
        aliases=dict(aliases),
        descriptions=descriptions,
        functions=functions,
        first_sense=endings.most_common(1)[0][0] if endings else None,
        paradigms=english_paradigms(_nouns(aliases, counts)) if is_english else {},
    )


def grow_lexicon(
    model: PnmaNetwork, sentences: Sequence[Sentence], rolesets: Iterable[Roleset] = (), *, renew_lemmas: bool = False
) -> None:
    """Adds the words and rolesets of annotated sentences and frame files to a trained model, in place.

    Features keep their vectors, and new ones start at zero. Of two counts the larger stays, so that a corpus is never
    counted twice. `renew_lemmas` also takes over today's inflected forms and lemmas, after which the memory and the
    lessons need `rename_lemmas`.
    """
    old, new = model.vocabulary.lexicon, build_lexicon(sentences, rolesets, model.config.language)
    aliases = {alias: new.aliases.get(alias, {}) | old.aliases.get(alias, {}) for alias in old.aliases | new.aliases}
    counts = {word: dict(Counter(old.counts.get(word)) | Counter(own)) for word, own in new.counts.items()}
    lemmas, paradigms = new.lemmas | old.lemmas, old.paradigms
    if renew_lemmas and new.paradigms:
        lemmas = {sense: roleset_words(sense)[0] if "." in sense else lemma for sense, lemma in lemmas.items()}
        paradigms = english_paradigms(_nouns(aliases, old.counts | new.counts))
    grown = Lexicon(
        counts=old.counts | counts,
        lemmas=lemmas,
        aliases=aliases,
        descriptions=new.descriptions | old.descriptions,
        functions=new.functions | old.functions,
        first_sense=old.first_sense if old.counts else new.first_sense,
        paradigms=paradigms,
    )
    old.take_over(grown)
    if model.predicate_finder is not None:
        model.predicate_finder.features.extend(old.feature_names)
    if isinstance(model.conditioning, PredicateInput):
        model.conditioning.features.extend(old.role_feature_names)


def _nouns(aliases: dict[str, dict[str, str]], trained: Iterable[str]) -> set[str]:
    """The words whose plurals are worth storing."""
    return {alias for alias, own in aliases.items() if "n" in "".join(own.values())}.union(trained)


def _forms_in_examples(roleset: Roleset) -> list[tuple[str, str]]:
    """Irregular forms such as "sank", which no rule finds. A word that starts unlike the lemma is a light verb."""
    forms = {lexicon_key(example.words[example.frames[0].predicate]) for example in roleset.examples}
    return [(form, _SEEN_IN_AN_EXAMPLE) for form in sorted(forms) if form.isalpha() and form[0] == roleset.id[0]]
