from pathlib import Path

import click

from self_improve.commands.here import Here
from self_improve.commands.output import say
from self_improve.commands.proposals import show_diff
from self_improve.recall import rule_words, selection
from self_improve.recall.catalog import KnownEntry
from self_improve.reflect import changes, promotion, targets
from self_improve.store.disk import lines
from self_improve.store.entries.edits import inert
from self_improve.store.ledger import ledger
from self_improve.store.ledger.change import RULE_LENGTH
from self_improve.store.problem import Problem, Refused
from self_improve.text.redaction.redact import redact


@click.command()
@click.argument("entry_id", metavar="ID")
@click.option("--domain", default="", help="Names the rules file: .claude/rules/DOMAIN.md. [default: where rules go]")
@click.option("--rule", help="One line that says what to do. [default: the lesson's own words]")
@click.option("--target", default="", help="A file of the project instead: CLAUDE.md, AGENTS.md, .cursorrules, …")
@click.option("--allow-inferred", is_flag=True, help="Confirm an entry that an agent concluded.")
@click.option("--apply", is_flag=True, help="Write it. Without this, you only see the diff.")
@click.pass_obj
def promote(
    here: Here, entry_id: str, domain: str, rule: str | None, target: str, allow_inferred: bool, apply: bool
) -> None:
    """Make a rule of an entry now, in words and in a file of your choice.

    A lesson that recurs needs none of this: its rule applies itself, or waits in `review`.

    With --target the line goes under `## Agent Rules`. An entry's Paths become the `paths:` of a --domain file, and
    elsewhere part of the words.

    It exits 4 for an entry that is unresolved, stale, expired, inferred, another project's or already promoted, and
    without --rule for an unsafe fix. In the dialect `fields`, an entry needs Source, Scope and Verified.
    """
    rule = _as_it_is(here.find(entry_id)) if rule is None else rule.strip()
    if redact(rule) != rule:
        raise Problem(f"The rule seems to hold a secret: {redact(rule)} Give --rule without that part.")
    promotion.check_words(rule, domain, target)
    if apply:
        with changes.writing():  # It finishes a promotion that was killed, which would pass for a whole one below.
            pass
    known = here.find(entry_id)
    entry_id = known.entry.id
    entry = known.entry
    promotion.check_entry(known, here.project, allow_inferred)
    edit = promotion.edit_for(known, here.checkout, rule, domain, target)
    with ledger.reading() as book:
        held = [file for file, _ in promotion.holders(entry, here.checkout, book.journal) if file.name != "SKILL.md"]
    if any(file.resolve() == Path(edit.file).resolve() for file in held):
        say(f"{entry_id}: already promoted to {edit.file}")
        return
    if held:
        raise Refused(f"{entry_id} is already promoted to {held[0]}. Run `unpromote {entry_id}` first.")
    proposal = promotion.proposal_for("rule", f"New rule: {rule.rstrip('.')}", known, here.checkout, edit, rule)
    targets.check(proposal)
    say(f"PROMOTION PROPOSAL {entry_id}")
    scope = entry.get("scope") or (f"project:{known.project_name}" if known.project_name else "global")
    verified = entry.get("verified") or known.last_day
    say(f"source={entry.source or 'observed'} scope={scope} verified={verified} paths={entry.get('paths')}")
    say(f"target={edit.file}")
    show_diff(lines.diff(edit))
    for remark in promotion.remarks(edit, here.checkout):
        say(f"Note: {remark}")
    if not apply:
        say("Nothing was written. Add --apply to promote it.")
        return
    with changes.writing() as book:
        changes.apply(book, proposal, by="user")
        for other in book.journal.waiting(here.project.root):
            if other.kind == "rule" and other.is_about(entry):
                book.journal.drop(other)
    say(f"{entry_id}: promoted to {edit.file}")


def _as_it_is(known: KnownEntry) -> str:
    rule, entry_id = inert(rule_words.sentence(known)), known.entry.id
    if known.is_withheld:
        raise Refused(f"The fix of {entry_id} is unsafe. Accept it in `self-improve-hook review`, or give --rule.")
    if not rule or len(rule) > RULE_LENGTH or not selection.teaches(known):
        raise Problem(f"{entry_id} does not say what to do in {RULE_LENGTH} characters. Word the rule with --rule.")
    return rule
