import sys
from pathlib import Path

import click

from self_improve.commands import log_input
from self_improve.commands.here import Here
from self_improve.commands.log_remarks import say_remarks
from self_improve.commands.output import json_option, path, print_json, say
from self_improve.logs import baseline
from self_improve.logs.analysis import Analysis
from self_improve.store.problem import Refused


@click.command()
@log_input.files_argument
@click.option(
    "--baseline",
    "file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="What to meet. [default: health 75, 1% errors, nothing critical, no regression]",
)
@click.option(
    "--save-baseline",
    "save",
    is_flag=False,
    flag_value="",
    metavar="[FILE]",
    help="Write this log's figures as the baseline, here or to --baseline.",
)
@log_input.target_option
@log_input.projects_option
@json_option
@click.pass_obj
def gate(
    here: Here,
    files: tuple[str, ...],
    file: Path | None,
    save: str | None,
    target: str,
    all_projects: bool,
    as_json: bool,
) -> None:
    """Hold a log against a baseline before a deploy. Exits 1, with the reasons, if it falls short.

    It reads what `analyze` reads.
    """
    if save is not None and bool(save) == bool(file):
        raise click.UsageError("Name the baseline once: --save-baseline FILE, or --baseline FILE --save-baseline.")
    limits = baseline.load(file) if file and save is None else baseline.DEFAULT
    given = log_input.read(here, files, target, all_projects)
    analysis = given.analysed(target)
    if save is not None:
        _save(file or Path(save), given, analysis, as_json)
        return
    reasons = list(baseline.reasons(analysis, limits))
    if given.unread.count > given.tally.lines:
        reasons.append(f"Most of the input could not be read: {given.unread.count:,} lines.")
    outcome = {"passed": not reasons, "reasons": reasons, "baseline": limits}
    result = outcome | analysis.record() | given.record()
    if as_json:
        print_json(result)
    else:
        against = f"{given.source} against {path(file) if file else 'the default baseline'}"
        if reasons:
            say(f"Blocked: {against}", colour="red")
        else:
            say(f"Passed: {against}, with health {analysis.health.score}/100.", colour="green")
        for reason in reasons:
            say(f"  - {reason}")
        say_remarks(result)
    sys.exit(1 if reasons else 0)


def _save(file: Path, given: log_input.Input, analysis: Analysis, as_json: bool) -> None:
    if given.unread.count > given.tally.lines or not analysis.health.lines:
        raise Refused(f"{given.source} is empty or mostly unreadable, so no baseline was written. Name another log.")
    limits = baseline.of(analysis)
    baseline.save(file, limits)
    notes = [
        *analysis.notes,
        *(f"This log itself would be blocked. {reason}" for reason in baseline.reasons(analysis, limits)),
    ]
    result = {"saved": str(file), "baseline": limits, "notes": notes} | given.record()
    if as_json:
        print_json(result)
    else:
        say(f"Wrote {path(file)}: health {analysis.health.score}/100, {analysis.health.error_rate:.2%} errors.")
        say_remarks(result)
