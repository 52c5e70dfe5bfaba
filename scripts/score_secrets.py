"""How many made-up credentials stay out of the files that we write, and how many real commands redaction changes.

    python scripts/score_secrets.py GITLEAKS_TOML [--corpus FOLDER] [--seed N] [--samples N] [--direct] [--show]

Samples are drawn from the rules of gitleaks and detect-secrets, with whatever surroundings the rule asks for. Each
goes through the real hooks in six places, and then a drain. It has leaked if any file holds 12 characters of it, of
which 8 were drawn at random, in either case, plain or escaped. A third of the types, chosen by a hash of the name, is
reported apart and never shown, to keep it out of tuning. The passwords of typed_secrets.py are scored by setting and
by kind, and have leaked if 8 of their characters stand. Exits 1 under 98% caught in a set, or over 1% changed.
Needs Python 3.11 and the `dev` extra.
"""

import argparse
import builtins
import html
import json
import math
import random
import re
import sys
import tempfile
import warnings
import zlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch
from urllib.parse import quote

import rstr
import tomllib
import typed_secrets
from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
from detect_secrets.plugins.keyword import QUOTES_REQUIRED_DENYLIST_REGEX_TO_GROUP

from self_improve.events.event import Event
from self_improve.hosts.claude.calls import fill_call
from self_improve.text import excerpt
from self_improve.text.redaction.redact import redact

sys.path.insert(0, str(Path(__file__).parent.parent / "tests/support"))
from world import Transcript, User

FRAGMENT, DRAWN = 12, 8
PLACES = ("incommand", "indestructive", "inoutput", "inprompt", "intodo", "inreply")
LITERAL = 0xF0000


@dataclass
class Rule:
    name: str
    patterns: list[tuple[re.Pattern, int]]
    """Each with the group that holds the secret, or 0 for the first group that could."""
    entropy: float = 0

    @property
    def is_held_out(self):
        return zlib.crc32(self.name.encode()) % 3 == 0


@dataclass
class Sample:
    rule: Rule
    text: str
    fragments: list[str]

    def is_in(self, lower):
        forms = (form for it in self.fragments for form in (it, json.dumps(it)[1:-1], html.escape(it), quote(it)))
        return any(form.lower() in lower for form in set(forms))


class Chance(random.Random):
    def choice(self, items):
        """rstr lists a negated class in the order of a set, which no seed fixes."""
        return super().choice(sorted(items) if isinstance(items[0], str) else items)


class Drawer(rstr.Xeger):
    """Moves a rule's literal characters to a private plane: a vendor's prefix is no secret."""

    def __init__(self, chance):
        super().__init__(chance)
        self._cases["literal"] = lambda code: chr(LITERAL + code)

    def _handle_in(self, members):
        literal, self._cases["literal"] = self._cases["literal"], chr
        drawn = super()._handle_in(members)
        self._cases["literal"] = literal
        return drawn

    def _handle_repeat(self, least, most, body):
        return super()._handle_repeat(least, min(most, least + 60), body)


def plain(marked):
    return "".join(chr(ord(letter) % LITERAL) for letter in marked)


def from_go(pattern):
    """Go allows `(?i)` anywhere, for the rest of its group."""
    pattern = pattern.replace(r"\z", r"\Z").replace("[:alnum:]", "A-Za-z0-9")
    done, open_flags = "", [0]
    for token in re.findall(r"\(\?i\)|\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|.", pattern, re.S):
        if token == "(?i)" and done:
            token, open_flags[-1] = "(?i:", open_flags[-1] + 1
        elif token == "(":
            open_flags.append(0)
        elif token == ")":
            token += ")" * open_flags.pop()
        elif token == "|":
            token = ")" * open_flags[-1] + "|" + "(?i:" * open_flags[-1]
        done += token
    return re.compile(done + ")" * open_flags[0], re.ASCII)


def rules(gitleaks):
    for rule in tomllib.loads(gitleaks.read_text(encoding="utf-8"))["rules"]:
        if "regex" in rule:  # The others go by a file's name.
            pattern = from_go(rule["regex"]), rule.get("secretGroup", 0)
            yield Rule(f"gitleaks {rule['id']}", [pattern], rule.get("entropy", 0))
    for name, kind in sorted(get_mapping_from_secret_type_to_class().items()):
        plugin, name = kind(), f"detect-secrets {name}"
        if hasattr(plugin, "entropy_limit"):
            yield Rule(name, [(re.compile(f'"([{re.escape(plugin.charset)}]{{20,}})"'), 1)], plugin.entropy_limit)
        elif "Keyword" in name:
            yield Rule(name, list(QUOTES_REQUIRED_DENYLIST_REGEX_TO_GROUP.items()))
        elif "Private Key" in name:  # Its rules know only the heading.
            body = r"-----\n([A-Za-z0-9+/]{64})\n"
            yield Rule(name, [(re.compile(f"-----{it.pattern}{body}"), 1) for it in plugin.denylist])
        elif "Public IP" not in name:  # An address is no credential.
            yield Rule(name, [(it, 0) for it in plugin.denylist])


def entropy(text):
    return -sum(count / len(text) * math.log2(count / len(text)) for count in Counter(text).values())


def draw(rule, chance):
    for _ in range(300):
        pattern, group = chance.choice(rule.patterns)
        marked = Drawer(chance).xeger(pattern.pattern)
        text = plain(marked)
        match = pattern.search(text)
        if not match:
            continue
        spans = [match.span(it) for it in ([group] if group else [*range(1, pattern.groups + 1), 0])]
        start, end = next((span for span in spans if drawn_in(marked[slice(*span)]) >= DRAWN), (0, 0))
        if end and entropy(text[start:end]) > rule.entropy:
            size = min(FRAGMENT, end - start)
            windows = (marked[at : at + size] for at in range(start, end - size + 1))
            fragments = [plain(window) for window in windows if drawn_in(window) >= DRAWN]
            if fragments:
                return Sample(rule, text, fragments)
    return None


def drawn_in(marked):
    return sum(ord(letter) < LITERAL for letter in marked)


def written_after(samples):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        user = User(Path(folder).resolve() / "home")
        user.write("old.txt", "", user.project)
        session = user.session()
        transcript = Transcript(Path(folder, "transcript.jsonl"), user.project, session.id)
        transcript.add("assistant", "", message={"content": "", "usage": {"input_tokens": 150_000}})
        session.common = {"transcript_path": str(transcript.file)}
        for number, sample in enumerate(samples):
            text = sample.text
            session.fails(f"tool{number} incommand {text}", f"tool{number}: unknown option --inoutput {text} here")
            session.tries(f"rm -rf old.txt; tool indestructive {text}")
            session.says(f"From now on deploy inprompt with {text} please")
            todos = [{"content": f"Rotate intodo {text} soon", "status": "pending"}]
            session.hook("post-tool", tool_name="TodoWrite", tool_input={"todos": todos}, tool_use_id=f"t{number}")
        for sample in samples:
            session.hook("stop", last_assistant_message=f"I found inreply {sample.text} there")
        session.hook("precompact")
        session.end()
        written = user.everything_written().decode(errors="replace").lower()
        unused = [place for place in PLACES if place not in written]
        if unused or user.faults():
            sys.exit(f"The hooks did not record everything, so there is no score: {unused} {user.faults()}")
        return written


def leaks(samples, direct):
    if direct:
        return [it for it in samples if it.is_in(excerpt.redacted(f"tool {it.text} here").lower())]
    batches = [samples[at : at + 40] for at in range(0, len(samples), 40)]
    return [it for batch in batches for written in [written_after(batch)] for it in batch if it.is_in(written)]


def score_typed(seed, each, direct, show):
    samples = [
        Sample(Rule(f"{name}|{kind}", []), text, [password[at : at + DRAWN] for at in range(len(password) - DRAWN + 1)])
        for name, kind, text, password in typed_secrets.samples(random.Random(seed), each)
    ]
    leaked = leaks(samples, direct)
    tried, lost = (Counter(name for it in some for name in it.rule.name.split("|")) for some in (samples, leaked))
    for name in (*typed_secrets.SETTINGS, *typed_secrets.KINDS):
        print(f"passwords, {name}: caught {share(tried[name] - lost[name], tried[name])}")
    for sample in leaked if show else ():
        print("leaked:", redact(sample.text))
    return all(lost[name] <= 0.02 * count for name, count in tried.items())


class WatchedImport:
    """Counts the texts for which redaction imports its table, and `re` with it."""

    count = 0

    def __call__(self, name, *rest, real=__import__):
        self.count += name == "self_improve.text.redaction.secret_table"
        return real(name, *rest)


def score_corpus(corpus, show):
    tally, watch = Counter(), WatchedImport()
    for file in sorted(corpus.glob("*/*.jsonl")):
        for call, result in calls_in(file):
            output, before = result.get("content") or "", watch.count
            output = output if isinstance(output, str) else "\n".join(part.get("text", "") for part in output)
            outcome = "failure" if result.get("is_error") else "success"
            with patch.object(builtins, "__import__", watch):
                fill_call(Event(), call["name"], call["input"], outcome, output)
            tally.update(calls=1, imports=watch.count > before)
            if call["name"] == "Bash" and (command := call["input"].get("command")):
                changed = redact(command) != command
                tally.update(commands=1, changed=changed)
                if changed and file.parent.name in show:
                    print("changed:", *(set(command.split()) - set(redact(command).split())))
    print(f"commands changed, real secrets included: {share(tally['changed'], tally['commands'])}")
    print(f"calls that import `re`: {share(tally['imports'], tally['calls'])}")
    return tally["changed"] <= 0.01 * tally["commands"]


def calls_in(file):
    started = {}
    for line in file.read_bytes().splitlines():
        content = json.loads(line).get("message", {}).get("content")
        for block in content if isinstance(content, list) else ():
            if block.get("type") == "tool_use":
                started[block["id"]] = block
            elif block.get("tool_use_id") in started:
                yield started.pop(block["tool_use_id"]), block


def share(part, whole):
    return f"{part} of {whole} ({part / max(whole, 1):.2%})"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("gitleaks", type=Path)
    parser.add_argument("--corpus", type=Path, help="a folder of projects with Claude Code transcripts")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--samples", type=int, default=1, help="of each type")
    parser.add_argument("--direct", action="store_true", help="call the redactor instead of the hooks: quick")
    parser.add_argument("--show", nargs="*", metavar="PROJECT", help="print leaks, and these projects' changed words")
    options = parser.parse_args()
    if not options.gitleaks.is_file():
        parser.error(f"{options.gitleaks} is no file; name config/gitleaks.toml in a clone of gitleaks")
    warnings.simplefilter("ignore", FutureWarning)
    samples = []
    for rule in rules(options.gitleaks):
        chance = Chance(f"{options.seed} {rule.name}")
        drawn = list(filter(None, (draw(rule, chance) for _ in range(options.samples))))
        samples += drawn
        if not drawn:
            print(f"no sample passes the rule: {rule.name}")
    leaked = leaks(samples, options.direct)
    for name, group in (("tuning", (False,)), ("held-out", (True,)), ("all", (False, True))):
        tried, lost = ([it.rule.name for it in some if it.rule.is_held_out in group] for some in (samples, leaked))
        print(f"{len(set(tried))} {name} types: caught {share(len(tried) - len(lost), len(tried))}")
    if options.show is not None:
        counts = Counter(it.rule.name for it in leaked)
        for name, sample in {it.rule.name: it for it in leaked if not it.rule.is_held_out}.items():
            print(f"{counts[name]} {name}: {excerpt.redacted(sample.text)[-130:]!r}")
    is_tight = score_typed(options.seed, options.samples, options.direct, options.show is not None)
    is_gentle = score_corpus(options.corpus, options.show or ()) if options.corpus else True
    sys.exit(0 if is_gentle and is_tight and len(leaked) <= 0.02 * len(samples) else 1)


if __name__ == "__main__":
    main()
