"""The rough parser names a failure's program in a hook, and the real one names it in a drain. They must agree."""

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from self_improve.text.shell.command import invocations
from self_improve.text.shell.parser import certain_steps

# What both claim to parse: words and their quoting, launchers, lists, pipes, groups, conditions, comments, redirects
# with the target attached, heredocs, and a script inside `bash -c` or `ssh`. The rough one makes no claim about
# substitutions, `for`, `case`, functions or `[ … ]`.
PROGRAMS = ["git", "npm", "pytest", "./run.sh", "/usr/bin/make", "python3", "grep", "cd", "docker"]
LAUNCHERS = ["", "", "", "CI=1 ", "A='b c' ", "sudo ", "timeout 30 ", "uv run ", "env -u HOME ", "npx "]
REDIRECTS = ["", "", "", " 2>&1", " >out.txt", " 2>/dev/null", " <in.txt", " >>log 2>&1"]

bare = st.sampled_from(["status", "run", "-v", "--out=dist", "src/app.py", "*.txt", "a#b", "my\\ file", "\\;", "é"])
text = st.text("ab ;|&()#-=é", min_size=1, max_size=6)
word = bare | text.map("'{}'".format) | text.map('"{}"'.format) | text.map('--message="{}\\""'.format)
simple = st.builds(
    lambda launcher, program, words, gap: launcher + gap.join([program, *words]),
    st.sampled_from(LAUNCHERS),
    st.sampled_from(PROGRAMS),
    st.lists(word, max_size=3),
    st.sampled_from([" ", "  ", "\t", " \\\n  "]),
)
redirected = st.builds("{}{}".format, simple, st.sampled_from(REDIRECTS))
pipeline = redirected | st.builds("{} | {}".format, redirected, simple)
statement = st.one_of(
    pipeline,
    st.builds("{}{}{}".format, pipeline, st.sampled_from([" && ", " || ", "&&", " &&\n"]), pipeline),
    st.builds("({})".format, pipeline),
    st.builds("{{ {}; }}".format, pipeline),
    st.builds("if {}; then {}; else {}; fi".format, simple, pipeline, simple),
    st.builds("while {}; do {}; done".format, simple, pipeline),
    st.builds("{} '{}'".format, st.sampled_from(["bash -c", "ssh -p 22 me@box"]), st.just("cd app && make test")),
)
line = st.one_of(
    st.lists(statement, min_size=1, max_size=2).map("; ".join),
    statement.map("{}  # don't; rm x".format),
    simple.map("{} <<'END'\nit's text; rm x\nEND".format),
)
scripts = st.lists(line, min_size=1, max_size=3).map("\n".join)


def reading(steps):
    """The rough parser leaves the word that closes a block as a step of its own."""
    steps = [step for step in steps if step.program not in ("}", "fi", "done")]
    return [(it.host, it.prefix, it.program, it.verb, it.arguments, it.piped) for it in steps]


@settings(max_examples=400)
@given(scripts)
def test_both_read_the_same_steps(script):
    certain = certain_steps(script)
    assume(certain)  # Quoted text may look like a function's definition, and then the real one makes no claim.
    assert reading(invocations(script)) == reading(certain)


@pytest.mark.parametrize(
    ("command", "jobs"),
    [
        ("cd web && CI=1 npm run lint 2>&1 | tail -5", ["cd", "npm lint", "tail"]),
        ("git -C app commit -m 'a; b' || echo \"no (yet)\"", ["git commit", "echo"]),
        ("ssh -i key me@box 'cd /srv && docker compose up'", ["cd", "docker compose up"]),
        ("python3 -m pytest <<'END'\nrm -rf x\nEND\nuv run ruff check .  # then; push", ["pytest", "ruff check"]),
    ],
)
def test_both_name_the_jobs(command, jobs):
    assert [step.job for step in invocations(command)] == [step.job for step in certain_steps(command)] == jobs
