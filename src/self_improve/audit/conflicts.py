"""Finds the lines that go against another line, or against what the user has said."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from self_improve.audit.finding import Finding
from self_improve.audit.instruction_files import FileLine, Instructions
from self_improve.audit.project_tree import ProjectTree
from self_improve.recall import brief
from self_improve.recall.catalog import KnownEntry
from self_improve.store.entries.edits import inert
from self_improve.store.ledger.judged_lines import JudgedLine
from self_improve.text.checks import patterns, vocabulary
from self_improve.text.checks.vocabulary import Clause
from self_improve.text.excerpt import code
from self_improve.text.instructions import context, lines, mentions, rules
from self_improve.text.language import similar_sentences
from self_improve.text.language.stance import Stance, stance
from self_improve.text.language.terms import terms
from self_improve.text.shell.step import Step

_A_TOOLS_JOB = frozenset(terms("install packages dependencies manager management scripts commands indentation"))
_LONGEST = 160
"""Of a sentence. A longer one has conditions that its words alone do not show."""


def findings(
    instructions: Instructions, tree: ProjectTree, advice: list[KnownEntry], judged: list[JudgedLine]
) -> Iterator[Finding]:
    """`advice` is the user's own, as far as it holds in this project."""
    standing = list(instructions.lines("instructions", "memory"))
    orders: dict[Stance, list[FileLine]] = {}
    for at in (at for at in standing if at.line.is_first and not context.is_withdrawn(at.line)):
        for sentence in rules.orders_in(at.line):
            if len(sentence) <= _LONGEST:
                orders.setdefault(stance(sentence), []).append(at)
    yield from _with_the_users_advice(standing, orders, advice, tree)
    for one, other in similar_sentences.pairs(orders):
        if _are_opposed(one, other):
            yield from _between(orders[one], orders[other], standing)
    for rule in standing:
        for at, command in _forbidden_by(rules.check_of(rule.line), rule.line.whole, standing):
            if at.file.paths == rule.file.paths and at.line.whole != rule.line.whole:
                yield Finding("conflicts", at, f"It has {code(command)}, which {rule.where} forbids.", [_quote(rule)])
                break
    yield from _of_the_judge(instructions, advice, judged)


def _are_opposed(one: Stance, other: Stance) -> bool:
    return one.opposes(other) and not _is_an_exception(one, other) and not _is_an_exception(other, one)


def _is_an_exception(one: Stance, other: Stance) -> bool:
    """`for installs` says what a package manager is for anyway, and narrows nothing."""
    return replace(one, wants=one.wants - _A_TOOLS_JOB, rejects=one.rejects - _A_TOOLS_JOB).is_an_exception_to(other)


def _between(ones: list[FileLine], others: list[FileLine], standing: list[FileLine]) -> Iterator[Finding]:
    for one in ones:
        for other in others:
            if one is not other and _are_for_the_same_case(one, other):
                first, second = sorted((one, other), key=standing.index)
                yield Finding("conflicts", second, f"It goes against {first.where}.", [_quote(first)])


def _are_for_the_same_case(one: FileLine, other: FileLine) -> bool:
    """A package's file may overrule the project's, and the project's file the user's own. So may a section."""
    if (one.file.paths, one.file.is_of_the_project) != (other.file.paths, other.file.is_of_the_project):
        return False
    return not context.are_for_different_cases(one.line, other.line)


def _quote(at: FileLine) -> str:
    return f"{at.where} says: {at.quoted}"


def _forbidden_by(check: str, words: str, standing: list[FileLine]) -> Iterator[tuple[FileLine, str]]:
    """The lines that tell the agent to run what a rule forbids with no exception. `words` are the rule's."""
    clauses = [] if vocabulary.fault_in(check) else vocabulary.parse(check)
    bans = [clause for clause in clauses if clause.kind == "run" and not (clause.branches or clause.unless_asked)]
    programs = {command.split()[0] for clause in bans for command in clause.what}
    for at in standing if bans else ():
        if any(program in at.line.words for program in programs):
            for command in mentions.commands(at.line):
                is_banned = any(_is_banned(command.step, clause, words) for clause in bans)
                if is_banned and not mentions.only_describes(at.line, command) and not context.has_a_condition(at.line):
                    yield at, command.step.outline


def _is_banned(step: Step, clause: Clause, words: str) -> bool:
    """A banned package manager is still how one installs its successor, or a tool for the whole machine."""
    installs_a_tool = step.has("-g") or step.has("--global") or any(name in words.split("`") for name in step.operands)
    if installs_a_tool or any(patterns.has_word(word, step) for word in clause.without):
        return False
    own = (command for command in clause.what if step.words[0] == command.split()[0])
    return any(patterns.is_command(command, step, clause.is_exact) for command in own)


def _with_the_users_advice(
    standing: list[FileLine], orders: dict[Stance, list[FileLine]], advice: list[KnownEntry], tree: ProjectTree
) -> Iterator[Finding]:
    by_stance = {stance(known.entry.summary): known for known in advice if not known.entry.get("paths")}
    for pair in similar_sentences.pairs([*orders, *by_stance]) if by_stance else ():
        for said, written in (pair, pair[::-1]):
            if (
                said in by_stance
                and written in orders
                and said.opposes(written)
                and not _is_an_exception(said, written)
            ):
                for at in (at for at in orders[written] if _is_within_reach(by_stance[said], at)):
                    yield _against(by_stance[said], at, tree)
    for known in by_stance.values():
        for at, command in _forbidden_by(known.entry.get("check"), known.entry.summary, standing):
            if _is_within_reach(known, at):
                yield Finding("conflicts", at, f"It has {code(command)}, which you have ruled out.", [_said(known)])
                break


def _is_within_reach(known: KnownEntry, at: FileLine) -> bool:
    """Advice for one project may overrule the user's own file, and a project's file their advice for all projects."""
    return at.file.is_of_the_project == bool(known.project_name) and not at.file.paths


def _said(known: KnownEntry) -> str:
    return f"You said on {known.last_day}: {brief.words(known)} ({known.entry.id})"


def _against(known: KnownEntry, at: FileLine, tree: ProjectTree) -> Finding:
    """The user's words take the line's place only if it says nothing else, and is not the newer of the two."""
    line, is_in_git = at.line, at.file.path.is_relative_to(tree.top)
    written = (tree.written_at(at.file.name, line.number) if is_in_git else None) or 0
    is_one_sentence = line.paragraph == line.words and len(lines.sentences(line.words)) == 1
    can_be_replaced = (
        is_one_sentence and written <= (known.last_moment or written) and len(known.entry.summary) <= _LONGEST
    )
    bullet = lines.BULLET.match(line.text)
    mended = (bullet[0] if bullet else "") + inert(known.entry.summary) if can_be_replaced else None
    why = "It goes against what you have said."
    return Finding("conflicts", at, why, [_said(known)], latest=known.last_moment, mended=mended, entries=[known.name])


def _of_the_judge(instructions: Instructions, advice: list[KnownEntry], judged: list[JudgedLine]) -> Iterator[Finding]:
    said = {
        name: _said(known) for known in advice for name in (known.entry.id, *(item.event for item in known.evidence))
    }
    for answer in (one for one in judged if one.kind == "conflicts" and one.line in instructions.by_name):
        at, other = instructions.by_name[answer.line], instructions.by_name.get(answer.other)
        if other or answer.other in said:
            mended = answer.mended(at.line.text)
            evidence = [_quote(other) if other else said[answer.other]]
            yield Finding("conflicts", at, answer.why, evidence, mended=mended, is_judged=True)
