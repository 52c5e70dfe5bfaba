"""What `hook.own_commands` starts, with a slash command's words or an agent's command line on standard input."""

import io
import os
import re
import shlex
import sys
from contextlib import redirect_stderr, redirect_stdout

import click

from self_improve.commands import sandbox
from self_improve.commands.cli import cli
from self_improve.commands.here import Here
from self_improve.commands.output import say
from self_improve.forget import one_session
from self_improve.hosts import table
from self_improve.hosts.prompts import TYPED_VERBS
from self_improve.recall import brief
from self_improve.recall.catalog import KnownEntry
from self_improve.store.disk import locks
from self_improve.store.ledger import ledger
from self_improve.store.problem import Problem, Refused
from self_improve.store.state.seen import Seen
from self_improve.text.excerpt import one_line

_HELP = """\
{0}                  what this session was told, and what it taught
{0} teach SENTENCE   keep a lesson
{0} show ID|WORDS    all about a lesson, or why a call taught none
{0} edit ID SENTENCE reword a lesson
{0} mute ID          keep a lesson from the agent; unmute ID brings it back
{0} review           what waits for you; accept ID [SENTENCE] and reject ID answer
{0} judge            have this session's model judge the sessions that wait
{0} private          keep nothing more of this session, and send none of it to a model
{0} status, repairs, audit, share ID, guard ID, rollback and forget TEXT do what they do in a terminal."""
_LONGEST = 9000  # A host cuts a hook's text at 10,000 characters.
_FOR_A_PERSON = ("accept", "edit", "forget", "guard", "review", "rollback", "unmute")


@click.command()
@click.option("--host", "name", type=click.Choice(table.NAMES), required=True)
@click.option("--session", required=True)
@click.option("--by", type=click.Choice(["user", "script", "agent"]), required=True)
@click.option("--cwd", default="")
@click.pass_obj
def run_for_hook(here: Here, name: str, session: str, by: str, cwd: str) -> None:
    """Run by a hook."""
    host, text = table.named(name), sys.stdin.buffer.read().decode("utf-8", "replace")
    for other in table.every():
        os.environ.pop(other.shell_variable, None)
    if by != "user":
        os.environ[host.shell_variable] = "1"
    with redirect_stdout(printed := io.StringIO()), redirect_stderr(printed):
        try:
            if by == "agent":
                for arguments in sandbox.handed_over(text, cwd):
                    _run(arguments)
            else:
                _typed(here, text, host.command, session, is_attended=by == "user")
        except click.ClickException as error:
            say(f"{error.format_message()}\n`{host.command} help` lists the forms." if by != "agent" else str(error))
        except Problem as problem:
            say(str(problem))
    answer = printed.getvalue() if by == "agent" else _as_typed(printed.getvalue(), host.command)
    say(answer if len(answer) <= _LONGEST else f"{answer[:_LONGEST]}…\nThe rest is cut. A terminal shows it all.")


def _run(arguments: list[str]) -> None:
    cli.main(arguments, prog_name="self-improve-hook", standalone_mode=False)


def _typed(here: Here, text: str, command: str, session: str, is_attended: bool) -> None:
    verb, rest = _first_word(text)
    verb = verb.lower()
    if verb in _FOR_A_PERSON and not is_attended and (rest or verb != "review"):
        raise Refused(f"`{verb}` is your own act, and nobody attends this run. Use it in a session or a terminal.")
    if verb == "help":
        say(_HELP.format(command))
        return
    if verb == "private":
        _private(here, command, session, forgets=rest == "--forget")
        return
    _run(_arguments(verb, rest, session))
    _follow_up(here, verb, rest, command, session)


def _follow_up(here: Here, verb: str, rest: str, command: str, session: str) -> None:
    """Adds what a verb needs in a session, and not in a terminal."""
    if not verb:
        say(f"`{command} help` lists what you can do from here.")
    elif verb == "forget" and "--yes" not in rest.split():
        say("Type the same with --yes at its end to remove that. It cannot be undone.")
    elif verb in ("mute", "unmute", "edit") and not rest.startswith(("-h", "--help")):
        name = next(word for word in rest.split() if word != "--undo")
        if not here.find_repair(name):
            _tell_the_agent(here, here.find(name), session)


def _private(here: Here, command: str, session: str, forgets: bool) -> None:
    """Answers `private`. The hook has made the session private already."""
    say("This session is private: nothing more of it is stored, and none of it goes to the judge or the evaluator.")
    with ledger.reading() as book:
        taught, has_a_record = one_session.taught(book, here.for_reading, session), bool(book.records(session))
    lessons = "".join(f"\n  {known.entry.id}  {one_line(brief.words(known), 120)}" for known in taught)
    if forgets:
        with locks.writer(), ledger.writing() as book:
            problems = one_session.forget(book, here.for_reading, here.checkout, session)
        if problems:
            raise Refused("\n".join(["Not all of it is gone. Correct this, and type the same again:", *problems]))
        say(f"What was recorded of it is gone{', with these lessons:' if taught else '.'}{lessons}")
    elif has_a_record:
        say(f"What was recorded before stays on this machine{', with these lessons:' if taught else '.'}{lessons}")
        say(f"`{command} private --forget` removes that too.")


def _tell_the_agent(here: Here, known: KnownEntry, session: str) -> None:
    """Passes a mute or an edit on to the agent, whose context may hold the old words, unless those are withheld."""
    if known.applies_in(here.project) and not known.is_withheld and (known.is_muted or known.is_live):
        news = "withdrew this note, so do not follow it" if known.is_muted else "wants this note to hold from now on"
        Seen(session).add("steered", f"self-improve: the user {news}. {brief.line(known)}")


def _arguments(verb: str, rest: str, session: str) -> list[str]:
    """The command line that a slash command stands for. A sentence needs no quotes there."""
    if verb == "forget":
        text = rest.removesuffix("--yes").strip()
        return ["forget", "--yes" if text != rest else "--dry-run", "--", _unquoted(text)]
    name, sentence = _first_word(rest)
    sentence = _unquoted(sentence.removeprefix("--text").lstrip("= "))
    show = ["show", "--", *_unquoted(rest).split()]
    forms = {
        "": ["status", "--session", session],
        "teach": ["log", "--", _unquoted(rest)],
        "edit": ["edit", name, "--text", sentence],
        "unmute": ["mute", "--undo", *rest.split()],
        "accept": ["approve", name, *(["--text", sentence] if sentence else [])],
        "reject": ["reject", *(rest.split() or [""])],
        "show": show,
        "why": show,
    }
    if verb in forms:
        return forms[verb]
    try:
        return [verb, *shlex.split(rest)]
    except ValueError as error:
        raise Problem(f"{error}. Nothing changed.") from None


def _first_word(text: str) -> tuple[str, str]:
    first, rest, *_ = *text.split(maxsplit=1), "", ""
    return first, rest.strip()


def _unquoted(text: str) -> str:
    is_quoted = len(text) > 1 and text[0] + text[-1] in ('""', "''", "“”") and text[0] not in text[1:-1]
    return text[1:-1] if is_quoted else text


def _as_typed(output: str, command: str) -> str:
    """A verb's output, with the commands that it recommends in the form of the slash command."""
    output = re.sub(r"(?<=`)(self-improve-hook )?(?:review )?--(accept|reject)\b", r"self-improve-hook \2", output)
    output = output.replace("`self-improve-hook approve ", "`self-improve-hook accept ")
    output = output.replace('self-improve-hook log "SENTENCE"', "self-improve-hook teach SENTENCE")
    output = re.sub(r"(self-improve-hook accept ID) --text", r"\1", output)
    return re.sub(rf"`self-improve-hook(?= (?:{'|'.join(TYPED_VERBS)})\b)", f"`{command}", output)
