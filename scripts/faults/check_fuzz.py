"""The fuzz tests of the suite, which try far more cases in an exhaustive run."""

from test_fuzz import *  # noqa: F403
