"""The code that ships with a checkpoint: the modules that labelling needs, joined into one file.

Transformers cannot ship sub-packages. It also fetches each file apart, and after one failed download among several
it never asks for the rest.
"""

import ast
import sys
from collections import defaultdict
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

CODE_FILE = "pnma_modeling.py"
# The nearest task that the Hub knows. The snippet on a model's page asks `pipeline` for it.
HUB_TASK = "token-classification"
_ENTRY_MODULES = ("model.py", "pipeline.py")
_PREFACE = """PNMA, a semantic role labeller. This file was generated from the package when the model was saved.

Its sections are the package's modules, each after those that it uses:
"""


def _join_own_package() -> None:
    """Makes this module an attribute of its package, as an import would, and transformers does not for remote code.

    Dill finds classes that way, and `datasets.map` needs dill to hash a model and to send it to other processes.
    """
    package, _, name = __name__.rpartition(".")
    if package:
        with suppress(ImportError, KeyError):
            setattr(import_module(package), name, sys.modules[__name__])


_join_own_package()


def code_entries(file: str = CODE_FILE) -> dict[str, Any]:
    """The config's entries by which transformers finds the classes in that file."""
    module = Path(file).stem
    pipeline = {"impl": f"{module}.SemanticRolePipeline", "pt": ["AutoModel"]}
    return {
        "auto_map": {"AutoConfig": f"{module}.PnmaConfig", "AutoModel": f"{module}.PnmaModel"},
        "custom_pipelines": {"semantic-role-labeling": pipeline, HUB_TASK: pipeline},
    }


@cache
def shipped_code() -> str:
    """The text of `CODE_FILE`."""
    here = Path(__file__)
    if here.stem.startswith(Path(CODE_FILE).stem):  # a model that was loaded as remote code is saved again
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
