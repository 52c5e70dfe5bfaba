"""An import fails. That is a lesson when the code is right and the way it was run is not."""

from __future__ import annotations

from self_improve.events.excerpt import code
from self_improve.learn import cures
from self_improve.learn.case import Case, Finding, by_cure

FAMILIES = ("missing-module",)


def judge(case: Case) -> Finding | None:
    name = case.failure.subject
    if case.cured_by("add"):
        return None
    is_own_file = name.startswith((".", "/", "@/", "~/"))
    kinds = (*cures.HOW_IT_IS_RUN, *cures.PREPARED, "directory")
    cure = case.cured_without_edit(*kinds) if is_own_file else case.cured_by(*kinds)
    if cure:
        return by_cure(case, cure, 2 if cure.edited and cure.kind not in ("install", "through", "program") else 1)
    if is_own_file or case.cure:
        return None
    return Finding(f"{case.job} cannot import {code(name)} {case.where}.", 2)
