"""No wording is known for it, so only evidence counts. These signs only say how much of that it takes."""

from self_improve.text.failures.cause import HOW_IT_IS_RUN, PREPARED, Cause

_FIXES = (*HOW_IT_IS_RUN, *PREPARED, "directory", "options", "word", "step")

UNKNOWN = Cause("other", "unknown", fixes=_FIXES)
WORK = Cause("work", "work", fixes=_FIXES)
NOISE = Cause("noise", "noise")

# The job itself going wrong, or the world being slow. Sought in the whole output.
SIGNS_OF_WORK = (
    *("assertionerror", "--- fail", "\nfail ", "\nfail\t", "\nfail:", "\nfailed tests"),
    *("(fail)", " failed,", " failed in ", " failed |", " failing", " fail\n"),
    *("test failed", "tests failed", "test result: failed", "test suite failed", "= failures =", "short test summary"),
    *("error ts", "error[e", "could not compile", "[build failed]", "failed to compile", "syntaxerror", "type error"),
    *("typeerror", "nameerror", "attributeerror", "referenceerror", "indexerror", "keyerror", "valueerror", "panic"),
    *(" problems (", " problem (", " errors.", " error.\n", " errors in ", " error in ", " issues:", "would reformat"),
    *("code style issues", "lint/", ".go:", "merge conflict", "conflict (", "would be overwritten", "unstaged changes"),
    *("nothing to commit", "no changes added", "non-fast-forward", "fetch first", "already exists", "uncommitted"),
    *("no checks reported", "no pull requests found", "no commits between", "divergent branches", "jq: error"),
    *("unmerged", "not fully merged", "\tfail\t", "\tpending\t", "diff in ", "no upstream branch", "hook id:"),
    *("snapshot failed", "snapshots failed"),
)
SIGNS_OF_PASSING = (
    *("timed out", "etimedout", "econnreset", "connection reset", "could not resolve host", "temporary failure"),
    *("rate limit", "bad gateway", "service unavailable", "index.lock", "address already in use", "eaddrinuse"),
    *("no such process", "is locked", "try again later"),
    *("http 404", "http 50", "terminated", "killed", "failed to connect"),
)
SAID_OF_ANY_FAILURE = frozenset(
    """N PATH a an and are at code command error errors err exit exited expect expected fail failed failing failure
    failures fatal file files for found in is line no not of on or pass passed received run script some status test
    tests the to was were while with""".split()
)
