"""Imports point one way."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import modeling_pnma

PACKAGE = Path(modeling_pnma.__file__).parent
# A part may import only those before it.
ORDER = """errors frames schema output views records text architecture configuration embedding roles predicates memory
network labelling correcting hub model pipeline __init__ allennlp documents
training analysis integrations server cli __main__"""


def module_at(path):
    return path.with_suffix(".py") if path.with_suffix(".py").exists() else path / "__init__.py"


IMPORTS = {
    path: {
        module_at(path.parents[node.level - 1].joinpath(*(node.module or "").split(".")))
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.ImportFrom) and node.level
    }
    - {path}
    for path in PACKAGE.rglob("*.py")
}


def test_a_part_imports_only_earlier_parts():
    def rank(path):
        return ORDER.split().index(path.relative_to(PACKAGE).parts[0].removesuffix(".py"))

    assert [(path, used) for path in IMPORTS for used in IMPORTS[path] if rank(used) > rank(path)] == []


def test_no_modules_import_each_other_in_a_circle():
    assert set(TopologicalSorter(IMPORTS).static_order()) == set(IMPORTS)


def test_few_files_lie_at_the_top():
    assert len(list(PACKAGE.glob("*.py"))) <= 12
