"""The code that ships with a checkpoint: the modules that labelling needs, joined into one file.

Transformers cannot ship sub-packages. It also fetches each file apart, and after one failed download among several
it never asks for the rest.
"""

import ast
from collections import defaultdict
from functools import cache
from pathlib import Path

CODE_MODULE = "pnma_modeling"
CODE_FILE = f"{CODE_MODULE}.py"
AUTO_MAP = {"AutoConfig": f"{CODE_MODULE}.PnmaConfig", "AutoModel": f"{CODE_MODULE}.PnmaModel"}
PIPELINE_ENTRY = {"semantic-role-labeling": {"impl": f"{CODE_MODULE}.SemanticRolePipeline", "pt": ["AutoModel"]}}
_ENTRY_MODULES = ("model.py", "pipeline.py")
_PREFACE = """PNMA, a semantic role labeller. This file was generated from the package when the model was saved.

Its sections are the package's modules, each after those that it uses:
"""


@cache
def shipped_code() -> str:
    """The text of `CODE_FILE`."""
    here = Path(__file__)
    if here.name == CODE_FILE:  # a model that was loaded as remote code is saved again
        return here.read_text(encoding="utf-8")
    package = here.parents[1]
    sources: dict[Path, str] = {}
    for name in _ENTRY_MODULES:
        _collect_sources(package / name, sources)
    imports: dict[str, set[str]] = defaultdict(set)
    names = [path.relative_to(package).as_posix() for path in sources]
    sections = [_section(name, source, imports) for name, source in zip(names, sources.values(), strict=True)]
    preface = _PREFACE + "".join(f"    {name}\n" for name in names)
    return "\n\n\n".join([f'"""{preface}"""\n\n{_import_lines(imports)}', *sections]) + "\n"


def _collect_sources(path: Path, sources: dict[Path, str]) -> None:
    """Adds a module after all that it imports of the package."""
    if path in sources:
        return
    source = path.read_text(encoding="utf-8")
    for node in ast.parse(source).body:
        if isinstance(node, ast.ImportFrom) and node.level:
            module = path.parents[node.level - 1].joinpath(*f"{node.module}".split("."))
            _collect_sources(module.with_suffix(".py"), sources)
    sources[path] = source


def _section(name: str, source: str, imports: dict[str, set[str]]) -> str:
    """A module under a heading made of its docstring. Its imports of other libraries go to `imports`."""
    tree = ast.parse(source)
    end = tree.body[0].end_lineno
    for node in tree.body[1:]:
        if not isinstance(node, ast.Import | ast.ImportFrom):
            break
        end = node.end_lineno
        if isinstance(node, ast.Import) or not node.level:
            imports[getattr(node, "module", "")].update(map(ast.unparse, node.names))
    heading = ["=" * 118, name, "", *f"{ast.get_docstring(tree)}".splitlines()]
    body = "\n".join(source.split("\n")[end:]).strip()
    return "".join(f"# {line}".rstrip() + "\n" for line in heading) + "\n" + body


def _import_lines(imports: dict[str, set[str]]) -> str:
    whole = [f"import {name}" for name in sorted(imports.pop(""))]
    return "\n".join(
        whole + [f"from {module} import {', '.join(sorted(imports[module]))}" for module in sorted(imports)]
    )
