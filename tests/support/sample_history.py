"""A project that has been worked in, for the report."""

from datetime import date, timedelta

from world import Transcript


def worked(user, *days, project=None):
    """A session a day from 2 March, each of so many calls and failures."""
    project = project or user.project
    for number, (calls, failures) in enumerate(days):
        file = user.home / f".claude/projects/{project.name}/{project.name}-{number}.jsonl"
        transcript = Transcript(file, project, day=str(date(2026, 3, 2) + timedelta(number)))
        for call in range(calls):
            transcript.call("make check", "Exit code 1\n1 failed, 8 passed" * (call < failures), call < failures)
    user.run("backfill")
