import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from self_improve.commands.here import Here
from self_improve.commands.output import json_option, path, print_json, say
from self_improve.events import clock
from self_improve.recall import catalog
from self_improve.recall.catalog import KnownEntry
from self_improve.skills import (
    draft_folder,
    draft_text,
    fallbacks,
    lessons,
    procedures,
    recipe,
    skill_names,
    validation,
)
from self_improve.skills.draft_text import Draft
from self_improve.skills.procedures import Procedure
from self_improve.store.disk import locks
from self_improve.store.entries import workspace
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger import ledger
from self_improve.store.problem import Problem, Refused
from self_improve.text.language.plurals import count

_EXISTING = click.Path(exists=True, path_type=Path)
_SHOWN = 20
_HOMES = {
    "skill": "move its folder into your host's skills folder, such as .claude/skills/",
    "command": "move it to .claude/commands/{name}.md",
    "agent": "move it to .claude/agents/{name}.md",
}


@click.group()
def skill() -> None:
    """Draft a skill from what you do again and again."""


@contextmanager
def _evidence(transcripts: tuple[Path, ...]) -> Iterator[tuple[ledger.Ledger, int]]:
    """With the number of sessions that a procedure needs. Who names one conversation wants to know what is in it."""
    if not transcripts:
        with ledger.reading() as book:
            yield book, 2
        return
    with procedures.transcribed(list(transcripts)) as (book, read):
        for flaw in read.flaws:
            say(flaw, err=True)
        if not read.events:
            cause = "their project is switched off" if read.skipped else "name a host's transcripts, or their folder"
            raise Problem(f"No session was read from {', '.join(map(path, transcripts))}: {cause}.")
        yield book, min(book.totals()["sessions"], 2)


def _known(here: Here, project: Project) -> list[KnownEntry]:
    return catalog.load(
        here.for_reading if project == here.project else workspace.for_reading(project), here.today
    ).known


def _clusters(here: Here) -> list[lessons.Cluster]:
    return lessons.clusters(lessons.usable(_known(here, here.project), here.project), here.project)


@skill.command()
@click.argument("transcripts", nargs=-1, type=_EXISTING)
@click.option("--all", "everywhere", is_flag=True, help="List every project's procedures.")
@json_option
@click.pass_obj
def analyze(here: Here, transcripts: tuple[Path, ...], everywhere: bool, as_json: bool) -> None:
    """List this project's repeated procedures and related lessons, or the procedures in TRANSCRIPTS."""
    with _evidence(transcripts) as (book, least):
        found = procedures.find(book, None if everywhere or transcripts else here.project.root, least)
    clusters = [] if transcripts else _clusters(here)
    if as_json:
        groups = [
            {"name": cluster.name, "form": cluster.form, "entries": [k.entry.id for k in cluster.members]}
            for cluster in clusters
        ]
        print_json({"procedures": list(map(_record, found)), "clusters": groups})
        return
    for procedure in found[:_SHOWN]:
        state = f"cooling off: needs {procedure.waits_for}" if procedure.waits_for else "ready"
        seen = f"{count(len(procedure.sessions), 'session')} over {count(procedure.days, 'day')}"
        where = f" in {Project(procedure.project).name}" if procedure.project != here.project.root else ""
        say(f"[{procedure.score}] {procedure.name}{where}: {seen}; {state}")
        for line in recipe.lines(procedure):
            say(f"      {line.command}{'  (unsafe)' if line.unsafe else ''}")
    if len(found) > _SHOWN:
        say(f"{len(found) - _SHOWN} more left out; --json lists them all.")
    for cluster in clusters:
        say(f"[{cluster.form}] {cluster.name}: {', '.join(known.entry.id for known in cluster.members)}")
    if found or clusters:
        say(f"`self-improve-hook skill generate NAME{' --from TRANSCRIPT' if transcripts else ''}` drafts one.")
    else:
        more = "" if everywhere or transcripts else " --all looks at the other projects."
        say(f"No procedure of {procedures.STEPS} or more steps repeats, apart from editing and testing.{more}")


def _record(it: Procedure) -> dict[str, object]:
    return {
        "name": it.name,
        "project": it.project,
        "score": it.score,
        "sessions": len(it.sessions),
        "first_seen": clock.day(it.first_seen),
        "last_seen": clock.day(it.last_seen),
        "ready": not it.waits_for,
        "waits_for": it.waits_for or None,
        "steps": list(map(vars, recipe.lines(it))),
    }


@skill.command()
@click.argument("source", metavar="NAME|ID")
@click.option("--from", "transcripts", multiple=True, type=_EXISTING, help="Transcripts, as given to `analyze`.")
@click.option("--project", default="", metavar="NAME", help="Whose procedure, if several projects have that name.")
@click.option("--name", default="", help="Call the draft this.")
@click.option("--dry-run", is_flag=True, help="Print the draft, and write nothing.")
@json_option
@click.pass_obj
def generate(
    here: Here, source: str, transcripts: tuple[Path, ...], project: str, name: str, dry_run: bool, as_json: bool
) -> None:
    """Draft a procedure or a cluster that `analyze` lists, or one entry, in the workspace's skills/_drafts/."""
    if name and not skill_names.is_valid(name):
        raise click.UsageError(f"--name takes lower-case letters, digits and hyphens, {skill_names.LONGEST} at most.")
    known = here.find(source) if re.match(r"(?:LRN|ERR|FEAT)-", source) else None
    draft = _of_entry(known, here) if known else _of_name(source, transcripts, project, here)
    draft.name = name or draft.name
    if dry_run:
        print_json({"name": draft.name, "form": draft.form, "text": draft.text}) if as_json else say(draft.text)
        return
    place = known.workspace if known else here.for_writing
    with locks.writer():
        file = draft_folder.put(draft, place)
        if known:
            draft_folder.link(known.entry, file, place)
    flaws = validation.flaws(file)
    if as_json:
        print_json({"name": draft.name, "form": draft.form, "file": file, "findings": list(map(vars, flaws))})
        return
    say(f"Drafted {path(file)}. No host loads it there: read it, then {_HOMES[draft.form].format(name=draft.name)}.")
    if known:
        say(f"{source} is now promoted_to_skill, and stays in the brief.")
    _print(file, flaws)


def _of_entry(known: KnownEntry, here: Here) -> Draft:
    entry = known.entry
    if not known.is_live:
        raise Refused(f"{entry.id} in {entry.file} is retired or expired. If it holds after all, change that first.")
    if not lessons.advice(known, here.project):
        lack = "is a request, not a lesson. `log` what worked" if entry.kind == "feature" else "has no fix. Add one"
        raise Refused(f"{entry.id} in {entry.file} {lack}, and try again.")
    scope = entry.get("scope")
    is_elsewhere = scope.startswith("project:") and not known.applies_in(here.project)
    own = Project(known.lesson.words.project if known.lesson else scope.partition(":")[2])
    return draft_text.of_entry(known, own if is_elsewhere else here.project)


def _of_name(name: str, transcripts: tuple[Path, ...], project: str, here: Here) -> Draft:
    if cluster := next((cluster for cluster in _clusters(here) if cluster.name == name), None):
        return draft_text.of_cluster(cluster, here.project)
    with _evidence(transcripts) as (book, least):
        found = [procedure for procedure in procedures.find(book, None, least) if procedure.name == name]
        if project:
            found = [
                procedure for procedure in found if project in (Project(procedure.project).name, procedure.project)
            ]
        found = [procedure for procedure in found if procedure.project == here.project.root] or found
        if not found:
            raise Problem(f"Nothing is called {name}. `self-improve-hook skill analyze` lists the names.")
        if len(found) > 1:
            raise Problem(
                f"{name} is in {', '.join(path(procedure.project) for procedure in found)}. Choose one with --project."
            )
        (procedure,) = found
        if procedure.waits_for:
            say(f"{name} is still cooling off, and needs {procedure.waits_for}. It may be a one-off.", err=True)
        known = _known(here, Project(procedure.project))
        return draft_text.of_procedure(procedure, fallbacks.of(procedure, book, known))


@skill.command()
@click.argument("target", metavar="PATH", type=_EXISTING)
@json_option
@click.pass_context
def validate(context: click.Context, target: Path, as_json: bool) -> None:
    """Check a skill's folder or file. Exits 1 with findings."""
    file = validation.file_at(target)
    flaws = validation.flaws(file)
    if as_json:
        print_json({"file": file, "findings": list(map(vars, flaws))})
    elif flaws:
        _print(file, flaws)
    else:
        say(f"{path(file)}: no findings.")
    context.exit(1 if flaws else 0)


def _print(file: Path, flaws: list[validation.Flaw]) -> None:
    for flaw in flaws:
        say(f"{path(file)}:{flaw.line}: {flaw.message}")
