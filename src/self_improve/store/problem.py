"""Failures that a person can act on. Each message names the file, the cause and the way out."""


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
