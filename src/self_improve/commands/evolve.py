from typing import Any

import click

from self_improve.commands import log_input
from self_improve.commands.here import Here
from self_improve.commands.log_remarks import say_nothing_read, say_remarks
from self_improve.commands.output import json_option, print_json, say
from self_improve.logs import evolution


@click.command()
@log_input.files_argument
@click.option("--strategy", type=click.Choice(evolution.STRATEGIES), help="[default: auto, which goes by the health]")
@log_input.target_option
@log_input.projects_option
@json_option
@click.pass_obj
def evolve(
    here: Here, files: tuple[str, ...], strategy: str | None, target: str, all_projects: bool, as_json: bool
) -> None:
    """Plan what to improve first, with its risk and the health score that it would lead to. It changes nothing.

    It reads what `analyze` reads.
    """
    run(log_input.read(here, files, target, all_projects), target, strategy, as_json)


def run(given: log_input.Input, target: str, strategy: str | None, as_json: bool) -> None:
    strategy = strategy or given.asked("strategy", evolution.STRATEGIES)
    result = evolution.propose(given.analysed(target), strategy) | given.record()
    if as_json:
        print_json(result)
    else:
        (say_nothing_read if result["health_score"] is None else _print)(result)
        say_remarks(result)
    log_input.fail_if_unreadable(given)


def _print(result: dict[str, Any]) -> None:
    chosen = " (chosen by auto)" if result["requested_strategy"] == "auto" else ""
    say(f"Plan {result['evolution_id']} for {result['source']}: {result['strategy']}{chosen}\n")
    for number, advice in enumerate(result["recommendations"], 1):
        say(f"{number:3}. [{advice['priority']}, {advice['category']}, {advice['risk']} risk] {advice['description']}")
    if not result["recommendations"]:
        say("This strategy finds nothing to do.")
    say(f"\nHealth without the patterns addressed: {result['estimated_improvement']}")
    say(" ".join([f"Risk: {result['risk_assessment']['level']}.", *result["risk_assessment"]["factors"]]))
