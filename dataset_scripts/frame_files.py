"""Reads PropBank frame files: each roleset's name, aliases, role descriptions and annotated examples."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

from modeling_pnma.errors import PnmaError, counted
from modeling_pnma.records import Sentence

from .archives import read_archive
from .frame_examples import read_example

FRAME_FILES_IN_ARCHIVE = "frames/*.xml"

logger = logging.getLogger(__name__)


@dataclass(slots=True)
class Roleset:
    """One sense of a predicate, such as `sell.01`."""

    id: str
    name: str
    # Each is a text and a part of speech as the files abbreviate it: ("sale", "n").
    aliases: list[tuple[str, str]] = field(default_factory=list)
    roles: dict[str, str] = field(default_factory=dict)
    # For each numbered role its function tag, such as PAG for an agent.
    functions: dict[str, str] = field(default_factory=dict)
    examples: list[Sentence] = field(default_factory=list)


def read_frame_files(path: str | Path) -> dict[str, Roleset]:
    """The rolesets by id, from a folder of frame files or a .tar.gz that has them in a folder named `frames`."""
    path = Path(path)
    files: Iterable[tuple[str, bytes]]
    if path.is_dir():
        files = ((file.name, file.read_bytes()) for file in path.glob("*.xml"))
    else:
        files = ((name.name, content) for name, content in read_archive(path, FRAME_FILES_IN_ARCHIVE))
    rolesets: dict[str, Roleset] = {}
    malformed, skipped_examples = [], 0
    for name, content in sorted(files):
        try:
            elements = ElementTree.fromstring(content).iterfind(".//roleset[@id]")
        except ElementTree.ParseError as error:
            malformed.append(f"{name}:{error.position[0]}")
            continue
        for element in elements:
            # An id can occur in two files. The first describes it, and both give aliases and examples.
            roleset = rolesets.setdefault(element.attrib["id"], _read_description(element))
            roleset.aliases += [alias for alias in _read_aliases(element) if alias not in roleset.aliases]
            examples = [read_example(example, roleset.id) for example in element.iterfind("example")]
            roleset.examples += filter(None, examples)
            skipped_examples += examples.count(None)
    skipped = _describe_skipped(malformed, skipped_examples)
    if not rolesets:
        raise PnmaError(f"{path}: holds no PropBank frame file with a roleset" + (skipped and f"; {skipped}"))
    if skipped:
        logger.warning("%s: %s", path.name, skipped)
    return rolesets


def _read_description(element: ElementTree.Element) -> Roleset:
    roles = {_role_name(role): role for role in element.iterfind("roles/role[@n]")}
    return Roleset(
        element.attrib["id"],
        element.get("name", "").strip(),
        roles={name: role.get("descr", "").strip() for name, role in roles.items()},
        functions={name: role.get("f", "").upper() for name, role in roles.items() if role.attrib["n"].isdigit()},
    )


def _role_name(role: ElementTree.Element) -> str:
    number = role.attrib["n"].upper()
    return f"ARGM-{role.get('f', '').upper()}" if number == "M" else f"ARG{number}"


def _read_aliases(element: ElementTree.Element) -> list[tuple[str, str]]:
    aliases = element.iterfind("aliases/alias")
    return list(dict.fromkeys((alias.text.strip(), alias.get("pos", "")) for alias in aliases if alias.text))


def _describe_skipped(malformed: list[str], examples: int) -> str:
    skipped = []
    if malformed:
        skipped.append(f"{counted(len(malformed), 'file')} of malformed XML ({', '.join(malformed)})")
    if examples:
        skipped.append(f"{counted(examples, 'example')} whose offsets are missing, wrong or overlapping")
    return "skipped " + " and ".join(skipped) if skipped else ""
