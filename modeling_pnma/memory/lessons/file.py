"""The lessons' file. Its metadata has each lesson as JSON, and its tensors the lessons' vectors, one after another."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor

from .taught import Beliefs, Chances, Lesson, RoleSpan, TaughtFrame, TaughtWord
from .word_errors import WordErrors

# Brings the lessons' JSON up to the current format. It may add to the file's metadata.
LessonMigration = Callable[[list[dict[str, Any]], dict[str, str]], list[dict[str, Any]]]


def write_lesson_file(lessons: Iterable[Lesson], path: Path) -> None:
    """Writes the lessons as tensors, with JSON metadata.

    In the JSON, a number of rows stands in the place of each array.
    """
    rows: dict[str, list[Tensor]] = defaultdict(list)
    metadata = {}

    def put(name: str, array: np.ndarray | Tensor | None) -> int:
        if array is None:
            return 0
        rows[name].append(torch.atleast_2d(torch.as_tensor(array)))
        return len(rows[name][-1])

    def word_fields(word: TaughtWord) -> dict[str, Any]:
        return vars(word) | {name: put(f"{name}s", getattr(word, name)) for name in ("vector", "state")}

    def frame_fields(frame: TaughtFrame) -> dict[str, Any]:
        count = 0
        if (old := frame.word_errors) is not None:
            metadata["tag_names"], count = json.dumps(old.tag_names), put("keys", old.keys)
            put("errors", old.errors)
        return word_fields(frame) | {"word_errors": count}

    stored = [
        vars(lesson)
        | {
            "frames": list(map(frame_fields, lesson.frames)),
            "non_predicates": list(map(word_fields, lesson.non_predicates)),
            "sketches": put("sketches", lesson.sketches),
        }
        for lesson in lessons
    ]
    metadata["lessons"] = json.dumps(stored, separators=(",", ":"))
    save_file({name: torch.cat(parts).half() for name, parts in rows.items()}, path, metadata)


def read_lesson_file(path: Path, migrate: LessonMigration) -> list[Lesson]:
    with safe_open(path, "pt") as file:
        metadata, names = file.metadata(), file.keys()
        rows = {name: file.get_tensor(name).float() for name in names}
    stored = migrate(json.loads(metadata["lessons"]), metadata)
    tag_names = json.loads(metadata.get("tag_names", "[]"))

    def take(name: str, count: int) -> Tensor:
        taken, rows[name] = rows[name][:count], rows[name][count:]
        return taken

    def word_fields(fields: dict[str, Any]) -> dict[str, Any]:
        return fields | {
            name: take(f"{name}s", 1)[0].numpy() if fields.get(name) else None for name in ("vector", "state")
        }

    def frame_of(fields: dict[str, Any]) -> TaughtFrame:
        frame, count = TaughtFrame(**word_fields(fields)), fields["word_errors"]
        frame.predicate_words = tuple(fields["predicate_words"] or ()) or None
        frame.arguments = list(map(RoleSpan._make, frame.arguments))
        frame.model_arguments = list(map(RoleSpan._make, frame.model_arguments))
        frame.chances = list(map(Chances._make, frame.chances))
        frame.beliefs = list(map(Beliefs._make, frame.beliefs))
        frame.word_errors = WordErrors(take("keys", count), take("errors", count), tag_names) if count else None
        return frame

    def lesson_of(fields: dict[str, Any]) -> Lesson:
        lesson, count = Lesson(**fields), fields.get("sketches")
        lesson.frames = list(map(frame_of, fields["frames"]))
        lesson.non_predicates = [TaughtWord(**word_fields(word)) for word in fields.get("non_predicates", ())]
        lesson.sketches = take("sketches", count).numpy() if count else None
        return lesson

    return list(map(lesson_of, stored))
