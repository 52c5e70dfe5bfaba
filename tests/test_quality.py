"""What the rules learn from whole, model-labelled histories, as `score_histories.py` scores it.

Each floor is what the scorer prints for that project, as hits and tries; a measure with no hit has none. Raise one when
the figure rises. Lower one only in a commit of its own, which says what was lost and why. No held-out project is here,
so that none is tuned on.
"""

import argparse
import importlib
from contextlib import nullcontext
from fractions import Fraction
from types import SimpleNamespace

import pytest

FLOORS = {
    "chkit": {
        "forewarned": (10, 24),
        "forewarned_all": (11, 25),
        "remembered": (1, 4),
        "context_right": (245, 273),
        "context_small": (31, 31),
        "entries_right": (8, 9),
        "lessons_found": (4, 7),
        "lessons_found_all": (8, 13),
        "fixes_right": (5, 5),
        "fixes_found": (3, 7),
        "advice_right": (1, 1),
        "advice_found": (1, 6),
    },
    "light-protocol": {
        "forewarned": (1, 2),
        "forewarned_all": (1, 2),
        "context_right": (2, 8),
        "context_small": (5, 5),
        "entries_right": (4, 6),
        "lessons_found": (2, 3),
        "lessons_found_all": (4, 5),
        "fixes_right": (1, 1),
    },
    "safecast-map-MCP": {
        "forewarned": (12, 14),
        "forewarned_all": (12, 15),
        "context_right": (48, 54),
        "context_small": (10, 10),
        "entries_right": (8, 10),
        "lessons_found": (5, 9),
        "lessons_found_all": (8, 14),
        "fixes_right": (7, 7),
        "fixes_found": (4, 8),
        "advice_right": (1, 1),
        "advice_found": (1, 3),
    },
}


@pytest.fixture
def scorer(user, corpora, monkeypatch, tmp_path):
    """It runs the command as other tests do, which spares most of the imports."""

    def run(product, *arguments):
        variables = {"HOME": str(product.home), "PATH": str(product.home / "bin"), "SELF_IMPROVE_NOW": product.now}
        return user.run(*arguments, cwd=product.project, **variables).stdout

    monkeypatch.syspath_prepend(corpora.parent)
    module = importlib.import_module("score_histories")
    monkeypatch.setattr(module.Product, "run", run)
    home = tmp_path / "scored"  # The scorer's own has a random name, which is now and then masked as a secret.
    home.mkdir()
    monkeypatch.setattr(module, "tempfile", SimpleNamespace(TemporaryDirectory=lambda: nullcontext(home)))
    return module


@pytest.mark.parametrize("project", FLOORS)
@pytest.mark.slow
def test_a_whole_history_scores_no_worse_than_its_floors(scorer, corpora, project):
    options = argparse.Namespace(corpus=corpora / "histories", command=None, answers=None, questions=None, quick=False)
    tally = scorer.score_project(project, options)

    fallen = []
    for measure, (hits, tries) in FLOORS[project].items():
        if not tally.tries[measure] or Fraction(tally.hits[measure], tally.tries[measure]) < Fraction(hits, tries):
            fallen.append(f"{measure}: {tally.hits[measure]}/{tally.tries[measure]}, under {hits}/{tries}")
    assert not fallen, f"`score_histories.py --projects {project} --explain` lists the misses"
