"""Which file a rule goes to, and what it takes to write there."""

from __future__ import annotations

import re
from pathlib import Path

from self_improve.hosts.claude import instructions
from self_improve.recall.catalog import Known
from self_improve.reflect import lines
from self_improve.store import config, files, places
from self_improve.store.change import Edit, Proposal
from self_improve.store.problem import Refused
from self_improve.store.workspace import Workspace

SECTION = "## Agent Rules"
MEMORY_FROM, RULES_FROM = 0.7, 0.85
_PERSONAL = "self-improve.local.md"
_HEADER = "# Learned rules\n\n"


def choose(known: Known, project: str, team: bool, attended: bool) -> Edit:
    """Only a file that Claude Code loads. That is never SOUL.md, TOOLS.md or a project's own MEMORY.md."""
    if not known.entry.get("scope").startswith("project:"):
        return Edit(str(instructions.rules_folder() / "self-improve.md"), header=_HEADER)
    memory = instructions.memory(project)
    if memory and (is_fact(known) or not attended) and not is_past_the_cut(memory):
        return Edit(str(memory))
    if not team or is_about_the_machine(known):
        return Edit(str(instructions.rules_folder(project) / _PERSONAL), header=_HEADER)
    # Never a new CLAUDE.md: that would switch the project's AGENTS.md off.
    shared = (Path(project, name) for name in ("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"))
    file = next((file for file in shared if file.is_file()), None)
    return (
        Edit(str(file), section=SECTION)
        if file
        else Edit(str(instructions.rules_folder(project) / "self-improve.md"), header=_HEADER)
    )


def is_fact(known: Known) -> bool:
    entry = known.entry
    return not entry.fix if entry.kind == "error" else "knowledge_gap" in (entry.title, entry.get("category"))


def is_about_the_machine(known: Known) -> bool:
    observed = [seen for seen in known.sightings if seen.kind == "error"]
    names_a_place = re.search(
        r"""[`\s="'](?:~/|/(?:Users|home|opt|usr)/|[A-Z]:[/\\])""", f" {known.entry.summary} {known.entry.fix}"
    )
    return any(seen.everywhere for seen in observed) or bool(names_a_place)


def is_past_the_cut(memory: Path) -> bool:
    content = files.read_bytes(memory)
    return len(content.splitlines()) >= instructions.MEMORY_LINES or len(content) > instructions.MEMORY_BYTES - 300


def is_in_checkout(file: str, project: str) -> bool:
    is_users = any(Path(file).is_relative_to(base) for base in (places.claude_dir(), places.global_base()))
    return bool(project and file) and not is_users and Path(file).is_relative_to(project)


def is_shared(file: str, project: str) -> bool:
    if not is_in_checkout(file, project):
        return False
    return Path(file).name != _PERSONAL or Workspace(Path(project)).tracks(Path(file))


def check_place(proposal: Proposal) -> None:
    if is_in_checkout(proposal.edit.file, proposal.project):
        Workspace(Path(proposal.project)).check_inside(Path(proposal.edit.file))


def check(proposal: Proposal) -> None:
    check_place(proposal)
    edit = proposal.edit
    if proposal.kind in ("rule", "skill"):
        size = len(
            "\n".join({*lines.marked(files.read(Path(edit.file))), edit.new} - {edit.old}).encode(errors="replace")
        )
        budget = config.values(proposal.project or places.home())["rules_bytes"]
        if size > budget:
            raise Refused(
                f"The rules in {edit.file} would take {size} bytes, and the budget is {budget}. "
                "`unpromote` one, or raise `config rules_bytes`."
            )


def keep_from_git(file: Path) -> None:
    """Through the repository's private list, so that not even .gitignore changes."""
    git = file.parent.parent.parent / ".git"
    if file.name == _PERSONAL and git.is_dir():
        files.edit(git / "info" / "exclude", lambda text: lines.applied(text, Edit(new=f"/.claude/rules/{_PERSONAL}")))
