"""A judge that knows its answers beforehand, and finds their episodes' ids in the question."""

import json
import re


def lesson(words, *cites, fix="", quotes=(), same=(), scope="project", wait=False, keys=()):
    """Each of `cites` is part of an episode's first line, perhaps with ` => ` and part of the call that fixed it."""
    said = {"lesson": words, "fix": fix, "scope": scope, "folder": "", "check": "", "wrong": "", "right": ""}
    return said | {"episodes": cites, "quotes": quotes, "same": same, "wait": wait, "keys": keys}


def retire(standing, *cites, quotes=(), why="It is no lesson."):
    """`standing` is part of that lesson's line, as is each of a lesson's `same`."""
    return {"name": standing, "why": why, "episodes": cites, "quotes": quotes}


def is_a_question(text):
    return '# END. "through" is' in text


def answer(question, plan):
    """Leaves out what the question does not have."""
    episodes = re.findall(r"(?m)^\[(\w{7})\] (.*)((?:\n .*)*)", question)
    standing = re.findall(r"(?m)^([\w-]+): (.*)", question.partition("\n# STANDING")[2].partition("\n# SESSIONS")[0])

    def cited(cite):
        part, _, fix = cite.partition(" => ")
        for name, _, rest in (it for it in episodes if part in it[1]):
            tags = [tag for tag, call in re.findall(r"(?m)^ (\w{3}) (?:retry|next) (.*)", rest) if fix and fix in call]
            yield ">".join([name, *tags[:1]])

    def named(*parts):
        return [name for part in parts for name, line in standing if part in line]

    reply = {"through": re.search(r'"through" is "(\w+)"', question)[1], "lessons": [], "retire": [], "checks": []}
    reply["lines"] = []
    for item in plan:
        found = item | {"episodes": [name for cite in item["episodes"] for name in cited(cite)]}
        if "name" in item:
            reply["retire"] += [found | {"name": name} for name in named(item["name"])]
        elif found["episodes"] or named(*item["same"]):
            reply["lessons"].append(found | {"same": named(*item["same"])})
    return json.dumps(reply)
