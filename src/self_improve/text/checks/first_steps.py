"""Holds a clause of the form `always … before …` against a session: has the step that it demands come first?"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

from self_improve.text.checks import patterns, uses
from self_improve.text.checks.action import Action, Write, moment_of
from self_improve.text.checks.session import Done, Session
from self_improve.text.checks.vocabulary import Clause
from self_improve.text.shell.paths import is_scratch
from self_improve.text.shell.step import Step

Progress = tuple[bool, str]
"""Whether the step has been taken, and if not, the id of the last edit that calls for it."""
_THIS_COMMAND = "this command"


class FirstStep:
    def __init__(self, clause: Clause, covers: Callable[[str], bool], has_paths: bool) -> None:
        """`covers` tells the paths in which the Check holds. `has_paths`: those are not all."""
        self._clause = clause
        self._covers = covers
        self._needs_an_edit = bool(clause.paths) or has_paths

    def too_early(self, action: Action, session: Session) -> Iterator[str]:
        """The steps and files of an action that come before the step."""
        if self._edited(action.edited) and self._is_missing_before_an_edit(session.done()):
            yield from self._edited(action.edited)
        earlier: list[Done] = []
        for step in action.local_steps:
            done = Done.by(step, action, _THIS_COMMAND, worked=True)
            edited = [] if self._is_its_output(done) else self._edited(done.writes)
            if edited and self._is_missing_before_an_edit(chain(reversed(earlier), session.done())):
                yield from edited
            if not action.counts(step):
                continue
            if self._is_the_moment(step):
                is_done, edit = self._progress(chain(reversed(earlier), session.done()), at_the_end=False)
                if not is_done and (edit or not self._needs_an_edit):
                    yield step.outline
            earlier.append(done)

    def left_undone(self, session: Session) -> str:
        """At the end of a turn, the id of the last edit that calls for the step. Empty if none does."""
        is_done, edit = self._progress(session.done(), at_the_end=True)
        return "" if is_done else edit

    def _is_the_moment(self, step: Step) -> bool:
        is_named = moment_of(step) in self._clause.where and not step.verb.endswith((" edit", " update"))
        return is_named or any(patterns.is_command(command, step) for command in self._clause.before)

    def _edited(self, writes: Sequence[Write]) -> list[str]:
        """The files among these whose edit is the clause's moment. The file that it demands is none of them."""
        clause = self._clause
        if "editing" not in clause.where:
            return []
        paths = [write.path for write in writes if not write.is_a_removal and self._is_work(write.path)]
        paths = [path for path in paths if not clause.edited or patterns.is_among(clause.edited, path)]
        is_about_a_file = clause.kind in ("read first", "edit first")
        return [path for path in paths if not (is_about_a_file and patterns.is_among(clause.what, path))]

    def _is_missing_before_an_edit(self, history: Iterable[Done]) -> bool:
        """Once a session will do, or each edit would call for the step again."""
        is_done, edit = self._at_any_time(history)
        return not is_done and bool(edit or not self._clause.paths)

    def _progress(self, history: Iterable[Done], at_the_end: bool) -> Progress:
        """`history` has the latest first."""
        clause = self._clause
        if clause.kind in ("edit first", "read first") or clause.used == "skill":
            return self._at_any_time(history)
        if clause.kind == "run first" or at_the_end:
            return self._since_the_last_edit(history)
        return self._since_the_last_moment(history)

    def _at_any_time(self, history: Iterable[Done]) -> Progress:
        last_edit = ""
        for done in history:
            if self._is_the_step(done) and (done.worked or self._clause.kind != "run first"):
                return True, ""
            if last_edit:
                continue
            if self._settles_earlier_edits(done):
                break
            if self._calls_for_the_step(done):
                last_edit = done.call_id
        return False, last_edit

    def _since_the_last_edit(self, history: Iterable[Done]) -> Progress:
        """The step's latest run has to have worked."""
        failed_run = ""
        for done in history:
            if self._is_the_step(done):
                if done.worked:
                    return not failed_run, failed_run
                failed_run = failed_run or done.call_id
            if self._settles_earlier_edits(done):
                break
            if self._calls_for_the_step(done):
                return False, done.call_id
        return False, ""

    def _since_the_last_moment(self, history: Iterable[Done]) -> Progress:
        """Edits may follow the step, since what a review finds is mended. Those of the next commit need it again."""
        last_edit = ""
        for done in history:
            if self._is_the_step(done):
                return True, ""
            if done.step and done.worked and self._is_the_moment(done.step) and (last_edit or self._clause.paths):
                break
            if not last_edit and self._calls_for_the_step(done):
                last_edit = done.call_id
        return False, last_edit

    def _is_the_step(self, done: Done) -> bool:
        clause = self._clause
        if clause.kind == "run first":
            return self._runs_it(done.step)
        if clause.kind == "use first":
            used = [*done.used, *(use for path in done.shown for use in uses.of_a_read(path))]
            return any(uses.is_named(use, clause.used, name) for use in used for name in clause.what)
        paths = [write.path for write in done.writes if not write.is_a_removal or clause.kind == "edit first"]
        if clause.kind == "read first":
            paths += done.shown
            paths += [name for name in clause.what for glob in done.shown if patterns.is_word(glob, name)]
        return any(patterns.is_among(clause.what, path) for path in paths)

    def _runs_it(self, step: Step | None) -> bool:
        clause = self._clause
        return bool(step and any(patterns.is_run(command, step, clause.is_exact) for command in clause.what))

    def _is_its_output(self, done: Done) -> bool:
        """As in `make lint | tee lint.txt`."""
        return self._clause.kind == "run first" and self._runs_it(done.feeder)

    def _calls_for_the_step(self, done: Done) -> bool:
        paths = [write.path for write in done.writes if self._is_work(write.path)]
        named = [path for path in paths if not self._clause.paths or patterns.is_among(self._clause.paths, path)]
        return bool(named) and not self._is_its_output(done)

    def _is_work(self, path: str) -> bool:
        return not path.startswith(patterns.OUTSIDE) and not is_scratch(path, "") and self._covers(path)

    def _settles_earlier_edits(self, done: Done) -> bool:
        """With `after editing`, the edits before a commit went in with that commit, and call for nothing more."""
        return bool(self._clause.paths and done.step and done.worked and self._is_the_moment(done.step))
