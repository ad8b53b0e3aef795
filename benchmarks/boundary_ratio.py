"""Arguments against non-arguments, with and without boundary tags: python benchmarks/boundary_ratio.py FILE"""

import sys

from dataset_scripts import read_sentences
from modeling_pnma.frames import OUTSIDE
from modeling_pnma.roles.tags import BOUNDARIES, head_tags


def main(path: str) -> None:
    arguments = words = searched = boundaries = 0
    for sentence in read_sentences(path):
        for frame in sentence.frames:
            tags = head_tags(frame, len(sentence.words), boundaries=True)
            marked = [position for position, tag in enumerate(tags) if tag != OUTSIDE] + [frame.predicate]
            boundaries += sum(tag in BOUNDARIES for tag in tags)
            arguments += sum(tag not in (OUTSIDE, *BOUNDARIES) for tag in tags)
            words += len(tags)
            searched += max(marked) - min(marked) + 1
    others = {
        "all words": words - arguments,
        "words that decoding visits, the boundary tags included": searched - arguments,
        "boundary tags alone, as the paper counts": boundaries,
    }
    for name, count in others.items():
        print(f"1:{count / arguments:.1f}  {name}")


if __name__ == "__main__":
    main(sys.argv[1])
