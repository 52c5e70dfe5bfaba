"""Whether one subcommand, script or option can stand for another, as far as their names tell."""

_CHECKS = frozenset("test tests lint check checks typecheck types type tsc verify vet spec unit".split())
_OF_TYPES = frozenset("typecheck types type tsc".split())
_EFFECTS = frozenset(
    """fix write format fmt update watch deploy publish release push delete remove rm drop reset clean prune destroy
    down undo rollback revert uninstall force yes hard all prod production live apply merge close""".split()
)
_RESTRAINTS = frozenset("dry check simulate noop no only preview plan safe frozen locked offline staging dev".split())


def parts(name: str) -> list[str]:
    """`db` and `seed` of `db:seed`, `db_seed` and `--dbSeed`."""
    spaced = (f" {letter}" if letter.isupper() else letter if letter.isalnum() else " " for letter in name)
    return "".join(spaced).lower().split()


def is_a_check(name: str) -> bool:
    """It tests or lints, and changes nothing."""
    return not _CHECKS.isdisjoint(parts(name)) and _EFFECTS.isdisjoint(parts(name))


def is_the_same(wrong: str, right: str) -> bool:
    """Whether two names differ only in punctuation, order, a plural or British spelling, or name the same check."""
    old, new = ([_stem(part) for part in parts(name)] for name in (wrong, right))
    if min(len(wrong.lstrip("-")), len(right.lstrip("-"))) < 2:  # `-d` and `-D` are different options.
        return False
    if "".join(old) == "".join(new) or sorted(old) == sorted(new):
        return True
    if wrong.startswith("-") or not (is_a_check(wrong) and is_a_check(right)):
        return False
    return all(not _OF_TYPES.isdisjoint(parts(name)) and len(parts(name)) < 3 for name in (wrong, right))


def _stem(part: str) -> str:
    return part.removesuffix("s").replace("our", "or").replace("ise", "ize")


def may_do_more(wrong: str, right: str) -> bool:
    """Whether the new name speaks of an effect that the old did not, or has lost one that held the call back."""
    old, new = set(parts(wrong)), set(parts(right))
    return bool((new - old) & _EFFECTS or (old - new) & _RESTRAINTS or (old - new) & _EFFECTS)
