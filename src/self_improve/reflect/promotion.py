"""`promote` and `unpromote`: a rule that the user asks for, and may word and place."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from self_improve.events import clock
from self_improve.events.digest import digest
from self_improve.hosts import table, usage
from self_improve.hosts.claude import instructions
from self_improve.hosts.rule_files import SECTION, only_for, text_in
from self_improve.recall.catalog import KnownEntry
from self_improve.reflect import targets
from self_improve.store.disk import config, files, lines, places
from self_improve.store.disk.lines import Edit
from self_improve.store.entries import lint
from self_improve.store.entries.edits import inert
from self_improve.store.entries.entry import FIELDS, Entry
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger.change import RULE_LENGTH, Proposal, ProposalKind
from self_improve.store.ledger.journal import Journal
from self_improve.store.problem import Problem, Refused
from self_improve.text.checks.patterns import globs
from self_improve.text.markdown import front_matter

_NAMED = (
    "CLAUDE.md",
    "AGENTS.md",
    "TOOLS.md",
    "MEMORY.md",
    "SOUL.md",
    ".cursorrules",
    ".github/copilot-instructions.md",
)


def check_words(rule: str, domain: str, target: str) -> None:
    if not rule.strip() or len(rule) > RULE_LENGTH or re.search(r"[\r\n]|<!--|-->", rule):
        raise Problem(f"--rule takes one line of at most {RULE_LENGTH} characters, with no HTML comment.")
    if domain and not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,80}", domain):
        raise Problem("--domain takes lower-case letters, digits and hyphens, such as `terraform`.")
    parts = PureWindowsPath(target)
    if parts.anchor or target.startswith("~") or {"..", ".git"} & set(parts.parts):
        raise Problem("--target takes a path inside the project, without `..`, such as CLAUDE.md.")


def check_entry(known: KnownEntry, project: Project, allow_inferred: bool) -> None:
    entry = known.entry
    is_taught = entry.status == "pending" and entry.kind == "learning" and known.is_users_word and known.is_ours
    is_settled = is_taught or entry.status in ("resolved", "promoted")
    refusals = {
        f"is {entry.status or 'without a status'}, not resolved. Use `set-status` once it is": not is_settled,
        "lacks Source, Scope or Verified. Add them": entry.dialect == FIELDS and lint.lacks_metadata(entry),
        f"expired on {entry.get('expires')}. Log a new entry if it still holds": entry.is_expired(known.today),
        "is stale. Check that it still holds, and update Verified": entry.days_stale(known.today),
        "is inferred. Confirm it with --allow-inferred": entry.source == "inferred" and not allow_inferred,
        f"belongs to another project ({entry.get('scope')}). Promote it from there": not known.applies_in(project),
    }
    invalid = [f"is invalid: {problem}. Correct it" for level, problem in lint.invalid(entry) if level == "ERROR"]
    for reason in (*(reason for reason, applies in refusals.items() if applies), *invalid):
        raise Refused(f"{entry.id} {reason}.")


def within_paths(rule: str, entry: Entry) -> str:
    """For a file that is loaded whatever the agent works on."""
    paths = [f"`{inert(glob)}`" for glob in globs(entry.get("paths"))]
    return f"Only for {', '.join(paths)}: {rule}" if paths else rule


def edit_for(known: KnownEntry, checkout: str, rule: str, domain: str, target: str) -> Edit:
    entry = known.entry
    line, is_global = lines.rule_line(rule, entry.id), not known.project_name
    if target:
        if is_global and targets.is_about_the_machine(known):
            raise Refused(f"{entry.id} is about this machine, and the team shares {target}. Leave --target out.")
        return Edit(str(Path(checkout, target)), lines.rule_line(within_paths(rule, entry), entry.id), section=SECTION)
    if not domain:
        return _where_rules_go(known, checkout, lines.rule_line(within_paths(rule, entry), entry.id))
    has_no_domains = not usage.in_project(checkout)[0].has_rule_domains and not entry.get("paths")
    if has_no_domains and (place := targets.choose(known, checkout, team=True, attended=True)):
        return replace(place, new=line)
    file = instructions.rules_folder("" if is_global else checkout) / f"{domain}.md"
    paths = sorted(globs(entry.get("paths")))
    text = files.read(file)
    if text.strip() and _paths_of(text) != paths:
        raise Refused(
            f"{file} applies to other paths than {entry.id}, and is never widened or narrowed. Pick another domain."
        )
    return Edit(str(file), line, header=f"{only_for(paths)}# {domain.capitalize()} rules\n\n")


def _where_rules_go(known: KnownEntry, checkout: str, line: str) -> Edit:
    """In the file that a proposed rule would go to."""
    for_team = config.values(places.main_checkout(checkout))["rule_files"] == "team"
    place = targets.choose(known, checkout, for_team, attended=True)
    if not place:
        raise Refused(f"No file that your agent loads has room for {known.entry.id}. Name one with --target.")
    return replace(place, new=line)


def _paths_of(text: str) -> list[str]:
    value = front_matter.as_written(text, "paths") or ""
    found = re.findall(r""""([^"]*)"|'([^']*)'|([^\s,\[\]"'-][^\s,\]]*)""", value)
    return sorted({"".join(groups) for groups in found})


def holders(entry: Entry, checkout: str, journal: Journal) -> list[tuple[Path, str]]:
    """Each file with a line that this entry's marker ends, and the line."""
    own = [
        Path(change.proposal.edit.file)
        for change in journal.in_force("rule", "skill")
        if change.proposal.entry_file == str(entry.file)
    ]
    named = [Path(checkout, name) for name in (*_NAMED, entry.get("promoted")) if name]
    named += [file for host in table.every() for file in host.instructions().candidates(checkout)]
    everywhere = {file.resolve(): file for file in (*own, *named) if file.is_file()}
    return [(file, line) for file in everywhere.values() for line in lines.marked(files.read(file), entry.id)]


def proposal_for(
    kind: ProposalKind, title: str, known: KnownEntry, checkout: str, edit: Edit, rule: str = ""
) -> Proposal:
    entry = known.entry
    name = digest(f"{kind} {known.name} {edit.file}")[:12]
    evidence = [f"{places.shown(str(entry.file))}#{entry.line}"]
    return Proposal(
        name,
        kind,
        title,
        checkout,
        entry.get("pattern-key"),
        evidence,
        known.confidence,
        risk="medium",
        edit=edit,
        rule=rule,
        entry_id=entry.id,
        entry_file=str(entry.file),
        by_hand=True,
        weight=len(known.evidence),
        time=clock.now(),
    )


def remarks(edit: Edit, checkout: str) -> list[str]:
    """Why the agent may never see a rule there."""
    file, found = Path(edit.file), []
    has_claude = any(Path(checkout, name).exists() for name in ("CLAUDE.md", ".claude/CLAUDE.md"))
    if file.name == "MEMORY.md" and instructions.is_past_the_cut(file):
        found.append(
            f"Hosts read only the first {instructions.MEMORY_LINES} lines of MEMORY.md, and this rule comes after them."
        )
    if file.name == "CLAUDE.md" and not has_claude and Path(checkout, "AGENTS.md").exists():
        found.append("Once there is a CLAUDE.md, Claude Code stops loading AGENTS.md. Add the line `@AGENTS.md` to it.")
    for host in usage.in_project(checkout):
        candidates, loaded = host.instructions().candidates(checkout), host.instructions().loaded(checkout)
        is_passed_over = file.name == "AGENTS.md" and file not in loaded and (has_claude or text_in(file))
        if is_passed_over or (file not in candidates and file.parent not in candidates):
            found.append(f"{host.title} does not load {file.name} here, so there the lesson stays in the brief.")
        elif file.name != "MEMORY.md" and len(loaded.get(file, text_in(file))) < len(text_in(file)):
            found.append(f"{file.name} is over the size at which {host.title} cuts it, so this rule may be lost.")
    return found
