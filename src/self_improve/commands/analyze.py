from pathlib import Path
from typing import Any

import click

from self_improve.commands import evolve, log_input
from self_improve.commands.here import Here
from self_improve.commands.log_remarks import say_nothing_read, say_recommendations, say_remarks
from self_improve.commands.output import json_option, print_json, say

_SHOWN = 15
_COLOURS = {"critical": "red", "high": "yellow"}


@click.command()
@log_input.files_argument
@log_input.target_option
@log_input.projects_option
@click.option("--fleet", is_flag=True, help="Each FILE is one agent's log or export: find what they share.")
@click.option(
    "--bundle",
    type=click.Path(dir_okay=False, path_type=Path),
    help="With --fleet: write the shared fixes here, for `import`.",
)
@json_option
@click.pass_obj
def analyze(
    here: Here, files: tuple[str, ...], target: str, all_projects: bool, fleet: bool, bundle: Path | None, as_json: bool
) -> None:
    """Find repeated errors, cascades, regressions and inefficiency, and score the health from 0 to 100.

    A FILE is a log in JSON, JSON Lines, CSV, logfmt or text, also gzipped; `-` is standard input. With none, it reads
    what is piped in, or else this project's tool calls.
    """
    if fleet:
        from self_improve.commands import analyze_fleet

        if target or all_projects:
            raise click.UsageError("--fleet goes with neither --target-file nor --all-projects. Leave one out.")
        analyze_fleet.run(here, files, bundle, as_json)
        return
    if bundle:
        raise click.UsageError("--bundle holds the fixes that several agents share. Add --fleet, and their exports.")
    given = log_input.read(here, files, target, all_projects)
    action = given.asked("action", ("analyze", "evolve", "status"))
    if action == "evolve":
        evolve.run(given, target, None, as_json)
        return
    result = given.analysed(target).record() | given.record()
    if action == "status":
        del result["patterns"], result["recommendations"]
    if as_json:
        print_json(result)
    else:
        _print(result)
    log_input.fail_if_unreadable(given)


def _print(result: dict[str, Any]) -> None:
    summary, patterns = result["summary"], result.get("patterns", [])
    if result["health_score"] is None:
        say_nothing_read(result)
    else:
        say(f"Health {result['health_score']}/100 for {result['source']}")
        say(
            f"Entries: {summary['total_logs']:,}  errors: {summary['error_count']:,} ({summary['error_rate']:.1%})  "
            f"warnings: {summary['warn_count']:,}  patterns: {summary['unique_patterns']:,}"
        )
    if patterns:
        say("\nPatterns")
    for pattern in patterns[:_SHOWN]:
        line = f"  {pattern['severity']:8}  {pattern['type'].replace('_', ' '):14}  {pattern['description']}"
        say(line, colour=_COLOURS.get(pattern["severity"]))
    if len(patterns) > _SHOWN:
        say(f"  … and {summary['unique_patterns'] - _SHOWN:,} more; --json lists more.")
    say_recommendations(result)
    say_remarks(result)
