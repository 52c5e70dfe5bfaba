"""Which file a rule goes to, and what it takes to write there."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from self_improve.hosts import table, usage
from self_improve.hosts.host import Host
from self_improve.hosts.rule_files import LOCAL, Need, is_for_other_paths
from self_improve.recall.catalog import KnownEntry
from self_improve.store.disk import config, exclude, files, lines, places
from self_improve.store.disk.lines import Edit
from self_improve.store.entries.entry import REWORDED
from self_improve.store.entries.workspace import Workspace
from self_improve.store.ledger.change import Proposal
from self_improve.store.problem import Refused
from self_improve.text.checks.patterns import globs

MEMORY_FROM, RULES_FROM = 0.7, 0.85
_MANNER = re.compile(
    r"(?i)\b(?:tone|concise|terse|blunt|polite|formal|casual|friendly|apolog\w+|humou?r|jokes?|sarcas\w+|flatter\w*"
    r"|small talk|filler|emojis?)\b(?!.*\b(?:commit|code|comment|log)s?\b)"
    r"|\b(?:repl(?:y|ies)|answers?|respon(?:d|ses?)|speak|talk)\b.{0,30}\b(?:short|brief|direct|plain)|语气|简洁|客套|表情|废话"
)


def home_of(known: KnownEntry, project: str) -> tuple[Host, str]:
    """The host in which the lesson comes up most, and the project to write in. The others keep it in their brief."""
    if not known.evidence:
        return usage.in_project(project)[0], project
    apart = {host.name for host in table.every() if host.has_own_workspace}
    homes = Counter((item.host, item.project if item.host in apart else project) for item in reversed(known.evidence))
    name, root = homes.most_common(1)[0][0]
    return table.named(name), root


def choose(known: KnownEntry, project: str, team: bool, attended: bool) -> Edit | None:
    """Only a file that the lesson's host loads, if one has room."""
    host, root = home_of(known, project)
    everywhere, is_local = not known.project_name, is_about_the_machine(known)
    need = Need(root, everywhere, team and not is_local, is_local, known.is_impersonal, is_fact(known), attended)
    paths = tuple(sorted(globs(known.entry.get("paths"))))
    need = replace(need, is_about_manner=is_about_manner(known), paths=paths)
    return host.instructions().place_for(need)


def has_other_paths_now(known: KnownEntry, rule: Proposal) -> bool:
    """Whether the rule stands in a file for some paths, and its entry's Paths have changed since."""
    return is_for_other_paths(rule.edit.file, globs(known.entry.get("paths")))


def is_about_manner(known: KnownEntry) -> bool:
    return known.is_standing and known.entry.kind == "learning" and bool(_MANNER.search(known.entry.summary))


def is_fact(known: KnownEntry) -> bool:
    entry = known.entry
    return (
        not (entry.fix or entry.get(REWORDED))
        if entry.kind == "error"
        else "knowledge_gap" in (entry.title, entry.get("category"))
    )


def is_about_the_machine(known: KnownEntry) -> bool:
    has_failed = any(item.kind == "error" for item in known.evidence)
    names_a_place = re.search(
        r"""[`\s="'](?:~/|/(?:Users|home|opt|usr)/|[A-Z]:[/\\])""", f" {known.entry.summary} {known.entry.fix}"
    )
    return bool(names_a_place or (has_failed and known.record and known.record.words.everywhere))


def is_in_checkout(file: str, project: str) -> bool:
    """A project can be the home directory, which holds the hosts' own directories too."""
    if not (project and file and Path(file).is_relative_to(project)):
        return False
    own = [Path(places.global_base()), *(host.installer().home() for host in table.every())]
    return places.is_agent_workspace(project) or not any(map(Path(file).is_relative_to, own))


def is_shared(file: str, project: str, host: Host) -> bool:
    if not is_in_checkout(file, project):
        return False
    is_personal = Path(file).name.startswith(host.instructions().PERSONAL)
    return not is_personal or Workspace(Path(project)).tracks(Path(file))


def check_place(proposal: Proposal) -> None:
    if is_in_checkout(proposal.edit.file, proposal.project):
        Workspace(Path(proposal.project)).check_inside(Path(proposal.edit.file))


def check(proposal: Proposal, settings_of: Callable[[str], dict[str, Any]] = config.values) -> None:
    """Refuses an edit that leads out of the project, or that its file has no room for."""
    check_place(proposal)
    edit = proposal.edit
    if proposal.kind in ("rule", "skill"):
        size = len(
            "\n".join({*lines.marked(files.read(Path(edit.file))), edit.new} - {edit.old}).encode(errors="replace")
        )
        budget = settings_of(proposal.project or places.home())["rules_bytes"]
        if size > budget:
            raise Refused(
                f"The rules in {edit.file} would take {size} bytes, and the budget is {budget}. "
                "`unpromote` one, or raise `config rules_bytes`."
            )


def keep_from_git(file: Path) -> None:
    if file.name.startswith(LOCAL) and (excluded := exclude.of(file.parent.parent.parent)):
        excluded.change(["/".join(file.parts[-3:])])
