"""Failures that a person can act on. Each message names the file, the cause and the way out."""

from collections.abc import Callable


class Problem(Exception):
    exit_code = 2


class Finding(Problem):
    exit_code = 1


class Busy(Problem):
    exit_code = 3


class Refused(Problem):
    exit_code = 4


def raise_all(problems: list[Problem]) -> None:
    """As one, with the exit code of the first."""
    if problems:
        raise type(problems[0])("\n".join(map(str, problems)))


def tried(steps: list[Callable[[], object]]) -> list[str]:
    """Returns why some failed. One that does stops no other."""
    problems = []
    for step in steps:
        try:
            step()
        except FileNotFoundError:
            continue
        except Problem as problem:
            problems.append(str(problem))
        except OSError as error:
            problems.append(f"{error.filename}: {error.strerror}.")
    return problems
