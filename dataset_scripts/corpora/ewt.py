"""Writes each split of EWT twice: with roles on spans, and with roles on the spans' syntactic heads."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from modeling_pnma.errors import PnmaError, counted
from modeling_pnma.frames import Argument, Frame

from .. import read_sentences, write_sentences
from .ewt_join import SPLITS, Release, Split, Token


def prepare_ewt(folder: Path, propbank: Path, treebank: Path) -> Iterator[str]:
    release = Release(propbank, treebank)
    (folder / "ewt").mkdir()
    for name in SPLITS:
        split = release.join(name)
        if split.trees:
            spans = folder / "ewt" / f"ewt-{name}.gold_conll"
            _write_table(spans, split.rows, "  ")
            _write_heads(spans, split.trees, scratch=folder / "syntax.conll09")
        yield f"ewt-{name}: {_describe(split)}"
    if not any((folder / "ewt").iterdir()):
        raise PnmaError(f"{propbank.name} and {treebank.name} have no sentence in common")


def move_to_heads(frame: Frame, tree: list[Token]) -> Frame:
    """Turns spans into heads. A role goes on every word of its span whose syntactic head lies outside the span."""
    arguments = [
        Argument(argument.role, (word, word + 1))
        for argument in frame.arguments
        for word in range(*argument.words)
        if int(tree[word].head) - 1 not in range(*argument.words)
    ]
    return replace(frame, arguments=arguments, predicate_words=None)


def _write_heads(spans: Path, trees: list[list[Token]], scratch: Path) -> None:
    """Labels a CoNLL-2009 file that has only syntax, so that the format's own writer lays out the roles."""
    _write_table(scratch, (map(_syntax_columns, tree) for tree in trees), "\t")
    parallel = zip(read_sentences(scratch, "conll2009"), read_sentences(spans, "propbank"), trees, strict=True)
    labelled = (
        syntax.with_frames([move_to_heads(frame, tree) for frame in annotated.frames], "heads")
        for syntax, annotated, tree in parallel
    )
    with spans.with_suffix(".conll09").open("w", encoding="utf-8") as stream:
        write_sentences(labelled, "conll2009", stream)


def _syntax_columns(token: Token) -> list[str]:
    """A token's CoNLL-2009 columns. The gold and the predicted column both get the gold value."""
    paired = (token.lemma, token.xpos, "_", token.head, token.relation)
    return [token.id, token.form, *(value for value in paired for _ in range(2)), "_", "_"]


def _write_table(path: Path, sentences: Iterable[Iterable[list[str]]], separator: str) -> None:
    with path.open("w", encoding="utf-8") as stream:
        for rows in sentences:
            stream.write("".join(separator.join(row) + "\n" for row in rows) + "\n")


def _describe(split: Split) -> str:
    facts = [counted(len(split.trees), "sentence") if split.trees else "no sentences, so no files"]
    if split.missing_documents:
        facts.append(f"documents left out for lack of roles or words: {split.missing_documents}")
    if split.unequal_sentences:
        facts.append(f"sentences left out because the two sources split them differently: {split.unequal_sentences}")
    return "; ".join(facts)
