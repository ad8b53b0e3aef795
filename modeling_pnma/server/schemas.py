"""The bodies of requests and responses. Records are checked by `Sentence.from_dict`; here they are only described."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, SkipValidation, StrictInt

from ..frames import Coverage, Style
from .settings import MAX_ITEMS

Range = Annotated[tuple[int, int], Field(description="The first position and the one after the last, from 0.")]
Memory = Annotated[bool | None, Field(description="Use the whole memory, or none of it. Left out: as the model says.")]
Lines = Annotated[bool | None, Field(description="Whether a line end ends a sentence. Left out: the text decides.")]


class Schema(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Argument(Schema):
    role: str
    words: Range
    text: str | None = None
    head: int | None = None
    start: int | None = None
    end: int | None = None
    score: float | None = None
    description: str | None = None


class Frame(Schema):
    predicate: int
    predicate_words: Range | None = None
    lemma: str | None = None
    roleset: str | None = None
    roleset_score: float | None = None
    guessed: bool = False
    score: float | None = None
    arguments: list[Argument] = []


class Sentence(Schema):
    """The record of `pnma label --to jsonl`."""

    words: list[str]
    frames: list[Frame] | None = None
    style: Style = "spans"
    coverage: Coverage | None = None
    lemmas: list[str] | None = None
    pos: list[str] | None = None
    text: str | None = None
    offsets: list[Range] | None = None
    notice: str | None = Field(None, description="Why the sentence has no frames.")
    non_predicates: list[int] = []


# These are dicts when a route gets them.
Records = Annotated[list[SkipValidation[Sentence]], Field(max_length=MAX_ITEMS)]


class TextsRequest(Schema):
    # An item that is no string fails alone, like any other bad text.
    texts: list[SkipValidation[str]] = Field(max_length=MAX_ITEMS, examples=[["The baker sold two loaves."]])
    lines: Lines = None
    memory: Memory = None


class WordsRequest(Schema):
    sentences: list[list[str]] = Field(max_length=MAX_ITEMS, examples=[[["She", "left", "."]]])
    predicates: list[list[StrictInt] | None] | None = Field(
        None, description="For each sentence the positions of its predicates, or null to find them.", examples=[[[1]]]
    )
    memory: Memory = None


class RecordsRequest(Schema):
    sentences: Records


class SentencesRequest(RecordsRequest):
    memory: Memory = None


class ReviewRequest(RecordsRequest):
    limit: int = Field(50, ge=1, le=1000)


class ExplainRequest(RecordsRequest):
    examples: int = Field(3, ge=0, le=20)


class MissingRequest(ExplainRequest):
    role: str | None = Field(None, description="Left out: each numbered role of the frame's roleset.")


class SensesRequest(Schema):
    word: str = Field(max_length=10_000, examples=["sold"])


class TeachRequest(Schema):
    lessons: list[SkipValidation[str | Sentence]] = Field(
        [], max_length=MAX_ITEMS, examples=[["[V: Torque] [ARG1: the bolt] [ARG2: to 68 Nm] ."]]
    )
    forget: list[str] = Field([], max_length=MAX_ITEMS, description="Ids of lessons to take out first.", examples=[[]])
    sentences: Records = Field([], description="Sentences in which to look for changed frames.", examples=[[]])


class Problem(Schema):
    detail: str


class Health(Schema):
    status: Literal["ok"]


class Failure(Schema):
    index: int = Field(description="The position of the text or sentence in the request.")
    message: str


class Outcome(Schema):
    errors: list[Failure] = Field([], description="Left out if nothing failed.")


class LabelledTexts(Outcome):
    results: list[list[Sentence]]


class LabelledSentences(Outcome):
    results: list[Sentence]


class Events(Outcome):
    results: list[list[dict[str, str | bool | int | float | None]]]


class Example(Schema):
    role: str | None
    tag: str | None
    distance: float
    weight: float
    taught: bool
    sentence: str
    predicate: int
    word: int
    stop: int
    words: list[str] | None
    source: str | None
    excerpt: str | None


class Explanation(Schema):
    predicate: int
    argument: Argument
    changed: bool
    by_lessons: bool
    without_memory: list[Argument]
    examples: list[Example]


class MissingRole(Schema):
    predicate: int
    role: str
    description: str | None
    in_roleset: bool | None
    threshold: float
    candidate: Argument | None
    rivals: list[Argument]
    taught: int | None = Field(description="For a role that only lessons have, how often this lemma's lessons give it.")
    reason: str
    examples: list[Example]
    role_examples: list[Example]


class Credited(Schema):
    credits: dict[str, str] = Field(description="The credit of each public corpus that examples can come from.")


class Explanations(Credited):
    results: list[list[Explanation]]


class MissingRoles(Credited):
    results: list[list[MissingRole]]


class Doubt(Schema):
    sentence: Sentence
    predicate: int
    doubt: float = Field(description="How many errors the model expects in this frame.")
    suggestions: list[Argument]
    suggested_frame: Frame | None


class Doubts(Schema):
    doubts: list[Doubt]


class Change(Schema):
    sentence: Sentence
    predicate: int
    before: Frame | None
    after: Frame | None


class Taught(Schema):
    ids: list[str]
    changes: list[Change]


class Lesson(Schema):
    id: str
    predicates: list[str]
    sentence: Sentence | None = Field(description="Null for a lesson whose words were not stored.")


class Lessons(Schema):
    lessons: list[Lesson]
    rules: list[str] = Field(description="What carries over to other sentences, in words.")


class Role(Schema):
    role: str
    gloss: str | None
    hue: int
    numbered: bool


class ModelInfo(Schema):
    name: str
    language: str
    style: Style
    roles: list[Role]
    finds_predicates: bool
    teachable: bool
    max_body: int
    max_queue: int


class Sense(Schema):
    roleset: str
    roles: dict[str, str] = Field(description="What each role means in this sense.")


class Senses(Schema):
    senses: list[Sense]


class UploadedSentence(Schema):
    sentence: Sentence
    place: str = Field(description="The file, the record's number and the start of its own columns.")


class Upload(Schema):
    sentences: list[UploadedSentence]
    skipped: list[str] = Field(description="Why each record that was left out could not be read.")


class Views(Schema):
    html: list[str]
