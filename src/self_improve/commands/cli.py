"""The command line. A verb's module is imported only when it runs."""

from __future__ import annotations

import io
import sys
import textwrap
from datetime import datetime
from importlib import import_module
from keyword import iskeyword
from pathlib import Path
from typing import TYPE_CHECKING

import click

from self_improve.events import clock
from self_improve.events.event import HOOKS
from self_improve.store.problem import Problem

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

SECTIONS = {
    "Most used": {
        "install": "Wire the hooks into the agents on this machine.",
        "status": "Show what has been learned here.",
        "review": "See what waits for you; answer with `approve` or `reject`.",
        "recall": "Search the entries.",
        "doctor": "Check that the hooks work.",
    },
    "Set-up": {
        "demo": "Watch it work in a scratch workspace.",
        "backfill": "Learn from your earlier sessions.",
        "import": "Bring in an export, or another tool's lessons.",
        "export": "Write the entries and notes to one file.",
        "move": "Bring the lessons of a folder that is gone to this project.",
        "config": "Read or change settings.",
        "off": "Stop for this project, or everywhere.",
        "on": "Start again.",
        "uninstall": "Take the hooks out.",
    },
    "Lessons": {
        "show": "Tell all about a lesson, or why a call taught none.",
        "mute": "Take back a wrong lesson, or turn a repair off.",
        "edit": "Reword a lesson.",
        "log": "Write an entry by hand.",
        "approve": "Say yes to an item of `review`.",
        "reject": "Say no to an item of `review`.",
        "entries": "List every entry.",
        "resume": "Print where a session left off.",
        "report": "Write one HTML page on whether it is getting better.",
    },
    "Mistakes": {
        "repairs": "List the repairs, or what they would have saved.",
        "guard": "Stop the calls that break an entry.",
        "history": "List the changes that were made.",
        "rollback": "Undo a change.",
        "skill": "Draft a skill from what you do again and again.",
    },
    "Team": {
        "audit": "Find what is wrong in the project's instruction files.",
        "publish": "Put the team's lessons into those files.",
        "init": "Create a global or a project workspace.",
        "share": "Move lessons into the repository.",
    },
    "Privacy": {
        "judge": "Have your own model judge and word the lessons.",
        "forget": "Remove a text from every file that we keep.",
    },
    "Logs": {
        "analyze": "Find what is going wrong, here or in any log.",
        "evolve": "Plan what to improve first.",
        "gate": "Block a deploy whose log falls below a baseline.",
    },
    "Scripts": {
        "drain": "Learn now from what the hooks have seen.",
        "reflect": "Propose rules for what recurs.",
        "proposals": "List the proposals that wait.",
        "promote": "Make a rule of an entry.",
        "unpromote": "Take an entry's rule out.",
        "set-status": "Change an entry's status.",
        "lint": "Check the entries.",
        "whereami": "Print the workspace and the project.",
    },
}
VERBS = {verb: purpose for verbs in SECTIONS.values() for verb, purpose in verbs.items()}
_HIDDEN = ("merge-driver", "run-for-hook")  # git and the hooks run these, not people.
_SYNONYMS = {"why": "show"}


class _Verbs(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(VERBS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in HOOKS:  # Only with --help: `entry` runs the hooks themselves.
            return click.Command(cmd_name, help="A hook. The host runs it with a JSON payload on standard input.")
        cmd_name = _SYNONYMS.get(cmd_name, cmd_name)
        if cmd_name not in (*VERBS, *_HIDDEN):
            return None
        name = cmd_name.replace("-", "_") + ("_" if iskeyword(cmd_name) else "")
        command: click.Command = getattr(import_module(f"self_improve.commands.{name}"), name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        (first, most_used), *others = SECTIONS.items()
        with formatter.section(first):
            formatter.write_dl(list(most_used.items()))
        with formatter.section("The rest; COMMAND --help explains each"):
            for title, verbs in (*others, ("Hooks", HOOKS)):
                lines = textwrap.wrap(", ".join(verbs), max(formatter.width - 12, 20), break_on_hyphens=False)
                formatter.write(f"  {title:10}" + f"\n{'':12}".join(lines) + "\n")

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        """Without importing every verb, as click would."""
        from click.shell_completion import CompletionItem

        verbs = [CompletionItem(verb, help=purpose) for verb, purpose in VERBS.items() if verb.startswith(incomplete)]
        return verbs + click.Command.shell_complete(self, ctx, incomplete)


def _print_completion(context: click.Context, _: click.Parameter, shell: str | None) -> None:
    if not shell or context.resilient_parsing:
        return
    from click.shell_completion import shell_complete

    context.exit(shell_complete(cli, {}, "self-improve-hook", "_SELF_IMPROVE_HOOK_COMPLETE", f"{shell}_source"))


@click.group(cls=_Verbs, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--base", type=click.Path(file_okay=False, path_type=Path), help="Use only DIRECTORY/.learnings.")
@click.option("--today", type=click.DateTime(["%Y-%m-%d"]), metavar="YYYY-MM-DD", help="Judge dates as of this day.")
@click.option(
    "--completion",
    type=click.Choice(["bash", "zsh", "fish"]),
    metavar="SHELL",
    callback=_print_completion,
    expose_value=False,
    help="Print the completion script for bash, zsh or fish.",
)
@click.version_option(package_name="self-improve-hook")
@click.pass_context
def cli(context: click.Context, base: Path | None, today: datetime | None) -> None:
    """Keeps a coding agent from making the same mistake twice. It learns by itself, and what needs your decision
    waits in `review`. You need none of the commands that are meant for scripts.
    """
    from self_improve.commands.here import Here

    try:
        day = clock.today()
    except ValueError as error:
        raise Problem(str(error)) from None
    context.obj = Here(base.absolute() if base else None, today.date() if today else day)


def run() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A pipe on Windows gets the legacy code page, which loses text.
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        cli(prog_name="self-improve-hook")
    except Problem as problem:
        click.echo(f"self-improve-hook: {problem}", err=True)
        sys.exit(problem.exit_code)
    except OSError as error:
        from self_improve.commands import sandbox

        if way_out := sandbox.way_out(error, sys.argv[1:]):
            click.echo(f"self-improve-hook: {way_out[0]}", err=bool(way_out[1]))
            sys.exit(way_out[1])
        where = f"{error.filename}: " if error.filename else ""
        click.echo(f"self-improve-hook: {where}{error.strerror or error}. Correct that, and try again.", err=True)
        sys.exit(4)
