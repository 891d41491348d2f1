"""Where seeds come from."""

import ast
from pathlib import Path

ROOT = Path(__file__).parents[2]


def files(folder, *patterns):
    """The paths under `folder`, or with None under examples/, that match any pattern."""
    return sorted({path for pattern in patterns for path in (folder or ROOT / "examples").rglob(pattern)})


def strings_in_tests(*patterns):
    """Every string literal in the files under tests/ that match any pattern."""
    trees = [ast.parse(path.read_text()) for pattern in patterns for path in sorted((ROOT / "tests").glob(pattern))]
    values = [node.value for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant)]
    return [value for value in values if isinstance(value, str)]


def table_in_tests(path, name):
    """The value of a test file's top-level table, evaluated with the tables above it and none of the imports."""
    tables = {}
    for node in ast.parse((ROOT / "tests" / path).read_text()).body:
        if isinstance(node, ast.Assign):
            exec(ast.unparse(node), tables)
            if name in tables:
                return tables[name]
    raise KeyError(name)
