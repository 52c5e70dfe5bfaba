"""Counts the lines and the Python files of source trees, and the functions with a cyclomatic complexity over 10.

    python scripts/count_complexity.py [TREE …] [--list]

The complexity is radon's. Methods count as functions, and so does a function inside another, by itself.
"""

import argparse
import ast
from pathlib import Path

from radon.visitors import ComplexityVisitor

LIMIT = 10


def functions(source):
    """Yields each one's definition and complexity."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            yield node, ComplexityVisitor.from_ast(node).functions[0].complexity


def report(tree, with_list):
    files = sorted(tree.rglob("*.py"))
    lines, total, over = 0, 0, []
    for file in files:
        source = file.read_text(encoding="utf-8")
        lines += source.count("\n")
        for function, complexity in functions(source):
            total += 1
            if complexity > LIMIT:
                over.append((complexity, f"{file}:{function.lineno} {function.name}"))
    if not total:
        raise SystemExit(f"{tree} has no Python function")
    if with_list:
        for complexity, place in sorted(over, reverse=True):
            print(f"{complexity:3} {place}")
    share = f"{len(over)} of {total:,} functions ({len(over) / total:.1%})"
    print(f"{tree}: {lines:,} lines in {len(files)} files; {share} have a complexity over {LIMIT}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trees", nargs="*", type=Path, default=[Path(__file__).parents[1] / "src"])
    parser.add_argument("--list", action="store_true", help="name the functions that are over")
    options = parser.parse_args()
    for tree in options.trees:
        report(tree, options.list)


if __name__ == "__main__":
    main()
