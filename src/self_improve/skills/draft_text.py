"""The text of a draft, from a procedure, from one entry, or from a cluster of lessons."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass

from self_improve.events import clock
from self_improve.recall.catalog import KnownEntry
from self_improve.skills import lessons, recipe, skill_names
from self_improve.skills.lessons import Cluster
from self_improve.skills.portable import portable
from self_improve.skills.procedures import Procedure
from self_improve.store.entries.edits import inert
from self_improve.store.entries.workspace import Project
from self_improve.text.excerpt import code, one_line
from self_improve.text.language.plurals import count
from self_improve.text.shell.safety import is_unsafe

UNSAFE = "**Unsafe: ask the user first.**"
_PLACEHOLDER = re.compile(r"<[a-z][a-z0-9-]*>")
_OVERRULED = "The user, or the project's own instructions, ask for something else."


@dataclass
class Draft:
    name: str
    form: str
    """`skill`, `command` or `agent`."""
    source: str
    """The name or the id that it was generated from."""
    description: str
    origin: str
    triggers: list[str]
    preconditions: list[str]
    steps: list[str]
    fallbacks: list[str]
    exclusions: list[str]

    @property
    def text(self) -> str:
        # A JSON string is a YAML string. Some hosts refuse angle brackets in a description.
        description = json.dumps(one_line(re.sub("[<>`]", "", self.description), 400), ensure_ascii=False)
        name = self.name if self.name[0].isalpha() and "-" in self.name else json.dumps(self.name)
        sections = {
            "Triggers": [f"- {trigger}" for trigger in self.triggers],
            "Preconditions": [f"- [ ] {precondition}" for precondition in self.preconditions],
            "Steps": [f"{number}. {step}" for number, step in enumerate(self.steps, 1)],
            "Fallbacks": [f"- {_flagged(fallback)}" for fallback in self.fallbacks],
            "When not to use": [f"- {exclusion}" for exclusion in self.exclusions],
        }
        body = (f"## {title}\n\n" + "\n".join(items) for title, items in sections.items())
        head = f"---\nname: {name}\ndescription: {description}\n---"
        return "\n\n".join([head, f"# {self.name}", self.origin, *body]) + "\n"


def _flagged(text: str) -> str:
    return f"{text} {UNSAFE}" if is_unsafe(text) else text


def _listed(items: list[str], last: str = "and") -> str:
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)


def _inputs(texts: list[str]) -> list[str]:
    names = list(dict.fromkeys(name for text in texts for name in _PLACEHOLDER.findall(text)))
    found = [f"You know what to put for {_listed([code(name) for name in names])}."] if names else []
    if "<secret>" in names:
        found.append("The secret comes from the environment or the user, and is not written down.")
    return found


def _step(line: recipe.Line) -> str:
    text = code(line.command, 2000)
    if line.host:
        text = f"On {code(line.host)}, over ssh: {text}"
    elif line.folder != ".":
        text = f"In {code(line.folder + '/')}: {text}"
    return f"{text} {UNSAFE}" if line.unsafe or is_unsafe(line.command) else text


def of_procedure(procedure: Procedure, fallbacks: list[str]) -> Draft:
    lines, project, own = recipe.lines(procedure), Project(procedure.project).name, procedure.own_jobs
    runs = [done.runs[0][0] for done in procedure.occurrences[-1]]
    launched = ("ssh" if step.host else next(word for word in step.launch if "=" not in word) for step in runs)
    programs = list(dict.fromkeys(code(portable(command, procedure.project)) for command in launched))
    steps = list(map(_step, lines))
    days = dict.fromkeys(map(clock.day, (procedure.first_seen, procedure.last_seen)))
    sessions = count(len(procedure.sessions), "session")
    unsafe = ["Nobody is there to agree to the unsafe steps."] if any(UNSAFE in step for step in steps) else []
    return Draft(
        procedure.name,
        "skill",
        procedure.name,
        f"Runs {_listed(procedure.jobs)} in the order used in {project}. Use when a task there calls for "
        f"{_listed(own, 'or')}.",
        f"From commands that worked in {sessions}, {' to '.join(days)}.",
        [f"The task calls for {_listed([code(job) for job in own], 'or')}.", f"Keywords: {project}, {', '.join(own)}"],
        [
            f"You are at the top of a checkout of {project}, and the edits for the task are made.",
            f"{_listed(programs)} can be run.",
            *_inputs(steps),
        ],
        steps,
        [
            *fallbacks,
            f"{'For any other failure' if fallbacks else 'No fix for a failure is on record. If a step fails'}, stop: "
            "later steps may rely on it. Tell the user which steps have run.",
        ],
        [
            f"In another project than {project}: the steps were seen only there.",
            "Only one of the steps is wanted, or the user only asks about them.",
            *unsafe,
            _OVERRULED,
        ],
    )


def of_entry(known: KnownEntry, project: Project) -> Draft:
    advice = lessons.advice(known, project)
    name = skill_names.of_words(
        " ".join([*lessons.jobs(known)[:1], _PLACEHOLDER.sub("", advice)])
    ) or skill_names.of_words(known.entry.id)
    subject = _listed(lessons.jobs(known)[:3], "or") or one_line(portable(known.entry.get("area")), 40)
    draft = _of_lessons(name, "skill", known.entry.id, subject or name.replace("-", " "), [known], project)
    draft.description = f"{one_line(advice, 250)} Use when the task involves {subject or 'this'}."
    if known.entry.kind == "error" and known.entry.status in ("pending", "in_progress"):
        draft.preconditions.append(f"TODO: {known.entry.id} is not resolved. Try its fix, then delete this line.")
    if known.is_foreign:
        draft.preconditions.append("TODO: this came with the repository, unchecked. Read it, then delete this line.")
    return draft


def of_cluster(cluster: Cluster, project: Project) -> Draft:
    draft = _of_lessons(cluster.name, cluster.form, cluster.name, cluster.subject, cluster.members, project)
    draft.origin += {
        "command": " Apply them to this task: $ARGUMENTS",
        "agent": f" You are the specialist for {cluster.subject}. Do the task that you are given, keep to every step "
        "that bears on it, and report which ones did.",
    }.get(cluster.form, "")
    return draft


def _of_lessons(name: str, form: str, source: str, subject: str, members: list[KnownEntry], project: Project) -> Draft:
    steps = []
    for known in members:
        jobs = lessons.jobs(known) if known.entry.kind == "error" else []
        when = f"For {code(jobs[0])}: " if jobs and code(jobs[0]) not in lessons.advice(known, project) else ""
        steps.append(_flagged(f"{when}{inert(lessons.advice(known, project))} ({known.entry.id})"))
    is_local = any(
        known.entry.get("scope").startswith("project:") or not known.workspace.is_global for known in members
    )
    where, elsewhere = (f" in {project.name}", [f"In another project than {project.name}."]) if is_local else ("", [])
    keywords = dict.fromkeys([subject, *(job for known in members for job in lessons.jobs(known))])
    return Draft(
        name,
        form,
        source,
        f"What was learned about {subject}. Use when a task{where} involves it.",
        f"From {count(len(members), 'lesson')} of earlier sessions.",
        [f"The task involves {subject}.", f"Keywords: {', '.join(list(keywords)[:12])}"],
        [
            f"You are in a checkout of {project.name}."
            if is_local
            else "The tools are set up as where this was learned.",
            *_inputs(steps),
        ],
        steps,
        [
            "If a step does not help, do not repeat it. `self-improve-hook recall ID` shows what it was learned from.",
            "If a step has become wrong, tell the user, so that this file and the entry are corrected.",
        ],
        [
            *elsewhere,
            f"The task has nothing to do with {subject}.",
            _OVERRULED,
        ],
    )
