"""Quick tests on a call's raw text, which spare most calls the real ones. `*` skips anything, as in a shell pattern."""

# Every command that `destructive` knows has one of these, in lower case.
OF_DESTRUCTION = (
    *("rm ", "xargs*rm", "unlink ", "shred ", "remove-item", " del ", " rd ", "delete", " of=", "mkfs", "--hard"),
    *("push*-f", "push* +", "push* :", "push*-d", "push*--mirror", "git*clean ", "git*restore ", "git*branch -"),
    *(
        "git*checkout ",
        "switch -",
        "stash clear",
        "git*filter-",
        "worktree remove",
        " apply",
        "destroy",
    ),
    *("pulumi", " rb ", " drain", "helm*uninstall", "drop", "truncate", "flush", " prune", "terminate-", " down"),
    *("migrate reset", "db reset", "db:reset"),
)
# Most output of a program that failed behind exit 0 has one of these, whatever the case of its first letter.
OF_A_HIDDEN_FAILURE = (
    *(
        "rror: ",
        "atal: ",
        "not found",
        "o such",
        "nknown ",
        "nrecognized ",
        "o module",
        "o matches",
        "nvalid ",
        "enied",
    ),
    *("annot find", "llegal ", "ERR", "not exist"),
)
# These wrappers look for a program themselves, so a prepared shell does not learn that it is missing.
LOOK_FOR_A_PROGRAM = ("env ", "timeout ", "nice ", "nohup ")


def has(text: str, signs: tuple[str, ...]) -> bool:
    for sign in signs:
        first, _, rest = sign.partition("*")
        if first in text and rest in text.partition(first)[2]:
            return True
    return False
