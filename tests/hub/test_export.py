"""The one file of code in a checkpoint."""

import ast
from collections import defaultdict

from modeling_pnma.hub.export import shipped_code


def bindings(node):
    """The names that a top-level statement defines, each with what it is."""
    if isinstance(node, ast.Import | ast.ImportFrom):
        for alias in node.names:
            name = alias.asname or alias.name.partition(".")[0]
            yield name, f"{getattr(node, 'module', '')}.{name}"
    elif isinstance(node, ast.FunctionDef | ast.ClassDef):
        yield node.name, node.lineno
    else:
        stored = (n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store))
        local = {
            n.id
            for c in ast.walk(node)
            if isinstance(c, ast.comprehension)
            for n in ast.walk(c.target)
            if isinstance(n, ast.Name)
        }
        yield from ((name, ast.unparse(node)) for name in stored if name not in local)


def test_no_name_means_two_things_once_the_modules_are_joined():
    meanings = defaultdict(set)
    for node in ast.parse(shipped_code()).body:
        for name, meaning in bindings(node):
            meanings[name].add(meaning)
    assert {name: found for name, found in meanings.items() if len(found) > 1} == {}


def test_it_imports_nothing_of_the_project():
    for node in ast.walk(ast.parse(shipped_code())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), ast.unparse(node)
            assert "modeling_pnma" not in ast.unparse(node) and "dataset_scripts" not in ast.unparse(node)
