"""Finds, in what the user typed, the sentence that may hold beyond the task. Runs at every prompt, so without `re`."""

from __future__ import annotations

from self_improve.events.digest import digest
from self_improve.text.excerpt import one_line, redacted
from self_improve.text.language import phrases
from self_improve.text.language.prose import plain_words, sentences_of, typed_lines
from self_improve.text.language.terms import terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from self_improve.events.event import Event, PromptCue

    _Cued = tuple[PromptCue | Literal[""], str]

SURE: tuple[PromptCue, ...] = ("rule", "fact", "correction", "feature")
ASKED_ABOUT: tuple[PromptCue, ...] = ("suspect", "praise")
_NOTHING: _Cued = ("", "")

_TYPED_LENGTH = 600  # Longer prompts are mostly task descriptions and pasted text, full of "always" and "never".
_SHORT = 12  # Words. A longer `we use …` explains the task at hand.
_LEAD_IN = 12  # Words before an `always`. After more, it belongs to what they describe.
_LISTED_OR_QUOTED = ("- ", "* ", '"', "“")
_ABOUT_THE_FILE = frozenset(
    terms("learning learnings lesson claude agents md memory rule instruction instruct well new")
)
_NO_VERB = frozenset("the a an and or are in on at it is was been get got had saw see worked seen".split())


def reduce_to_statement(prompt: Event) -> None:
    """Leaves the event with that sentence and its cue, or with no text: other prompts are never stored."""
    prompt.cue, sentence = read(prompt.text)
    prompt.text = one_line(redacted(sentence, 600), 300)
    prompt.id = digest(prompt.text)  # Hooks and transcripts share no id for a prompt.


def read(prompt: str) -> _Cued:
    prose = "\n".join(line.strip() for line in typed_lines(prompt) if not line.startswith(_LISTED_OR_QUOTED))
    is_long = len(prose) > _TYPED_LENGTH or (prompt.count("\n#") > 1 and "```" not in prompt)
    sentences = sentences_of(prose if len(prose) < 3000 else prose[:1000].rpartition("\n")[0])
    if is_long:  # People put their own words before or after what they paste.
        sentences = sentences[:2] + sentences[2:][-2:]
    found = _NOTHING
    for at, sentence in enumerate(sentences):
        cue, text = _cue(sentence, sentences[at + 1 : at + 2], is_long)
        if cue in SURE and not is_beyond_doubt(cue, text):
            cue = "suspect"
        if cue in SURE:
            return cue, text
        if cue and not found[0]:
            found = cue, text
    return found


def is_beyond_doubt(cue: str, sentence: str) -> bool:
    """It stands by itself, and is about how the agent works. Any cue is only a sign of that."""
    plain = plain_words(sentence)
    if cue == "feature":
        return True
    if not sentence.isascii() and any("\u3040" <= letter <= "\u9fff" for letter in sentence):
        return not any("\u3040" <= letter <= "\u30ff" for letter in sentence)  # The phrases are Chinese, not Japanese.
    if _leans_on_its_context(sentence, plain):
        return False
    if cue == "correction":
        return not phrases.TOOLS.isdisjoint(plain.split()) or (bool(_has(plain, phrases.REPEATED)) and _orders(plain))
    if cue == "fact":
        return " we want " not in plain and (
            len(plain.split()) <= _SHORT or not phrases.TOOLS.isdisjoint(plain.split())
        )
    if cue == "suspect":
        return _orders(plain) or plain.startswith(" ^ we ")
    return _holds_as_a_rule(plain)


def _leans_on_its_context(sentence: str, plain: str) -> bool:
    for phrase in phrases.EVERY_TIME_HERE:
        plain = plain.replace(phrase, " ")
    is_question = sentence.endswith("?") and not (_has(plain, phrases.POLITE) and _has(plain, phrases.HABITS))
    points = _has(plain, phrases.HERE_AND_NOW + phrases.OF_A_PRODUCT + phrases.RULE_FILES)
    return is_question or bool(points) or sentence.startswith("(") or plain.startswith((" ^ if ", " ^ when "))


def _holds_as_a_rule(plain: str) -> bool:
    habit = _has(plain, phrases.HABITS)
    before, _, rest = plain.partition(habit) if habit else ("", "", "")
    if " ^ next time " in plain:
        return _orders(plain.replace("next time", "^"))
    if plain.startswith(" ^ remember that "):  # Not `remember that bug`.
        return bool(_has(plain, (*phrases.OBLIGES, " is ", " are ", " dont ", " should ")))
    if not habit or _has(plain, phrases.LASTING):
        return True
    if "prefer" in habit or "like" in habit or "hate" in habit or "want" in habit:
        return not rest.startswith(("the ", "it ", "to have "))
    if habit.startswith(" ^ stop "):
        return not phrases.TOOLS.isdisjoint(rest.split()) or len(rest.split()) > 1
    return (
        before.count(" ") <= _LEAD_IN
        and _starts_with_work(rest)
        and not _has(before, (" fix ", " say ", " translate "))
    )


def _orders(plain: str) -> bool:
    """One of its clauses tells the agent to do, or not to do, something of its own work."""
    clauses = (clause.strip().removeprefix("dont ").removeprefix("do not ") for clause in plain.split("^"))
    return any(_starts_with_work(clause) for clause in clauses)


def _starts_with_work(words: str) -> bool:
    verb = next((word for word in words.split() if not word.endswith("ly") or word == "reply"), "")
    return verb in phrases.WORKS


def _has(plain: str, listed: tuple[str, ...]) -> str:
    return next((phrase for phrase in listed if phrase in plain), "")


def _cue(sentence: str, following: list[str], is_long: bool) -> _Cued:
    plain = plain_words(sentence)
    subject = [term for term in terms(sentence) if term not in _ABOUT_THE_FILE]
    if _has(plain, phrases.RULE_FILES) and (cue := _about_rules_file(plain, subject)):
        return cue, _dictated(sentence) if cue == "rule" else sentence
    if _has(plain, phrases.WISHES) and subject:
        return "feature", sentence
    if _has(plain, phrases.SUPPOSED) or _has(plain, phrases.FOR_NOW):
        return _NOTHING
    if (doubt := _doubt(sentence, plain, is_long)) is not None:
        return doubt
    is_question = sentence.endswith(("?", "？", "吗")) and not _has(plain, phrases.POLITE)
    if _is_said_to_last(plain) and not is_question:
        return ("rule", sentence) if subject else ("suspect", " ".join([sentence, *following]))
    cue = _implied(plain, subject, is_question, is_long)
    return (cue, sentence) if cue else _NOTHING


def _is_said_to_last(plain: str) -> bool:
    is_reminder = " ^ keep in mind " in plain and _has(plain, phrases.OBLIGES)
    return bool(is_reminder or _has(plain, phrases.LASTING))


def _doubt(sentence: str, plain: str, is_long: bool) -> _Cued | None:
    """What is left of a sentence that cannot be sure: it is unfinished or hedged, or about one choice, or about what
    the code does. None for any other."""
    is_choice = _has(plain, phrases.AT_HAND) and _has(plain, (" prefer ", "喜欢"))
    if sentence.endswith((":", "：")) or _has(plain, phrases.HEDGES):
        may_last = not is_long and _has(plain, phrases.LASTING + phrases.HABITS)
    elif is_choice or " ^ next time the " in plain:
        may_last = _has(plain, phrases.LASTING)
    else:
        return None
    return ("suspect", sentence) if may_last else _NOTHING


def _implied(plain: str, subject: list[str], is_question: bool, is_long: bool) -> PromptCue | None:
    """Of a sentence that does not say outright that it is for later too."""
    if is_long:
        return "suspect" if _has(plain, phrases.HABITS) and not is_question else None
    if subject and not is_question and (cue := _stated(plain, subject)):
        return cue
    if _has(plain, phrases.PRAISE):
        return "praise"
    suspect = _has(plain, phrases.SUSPECT + phrases.HABITS + phrases.FACTS + phrases.REPEATED)
    suspect = suspect or _has(plain + "^ ", phrases.CUSTOMS) or _what_we_do(plain)
    is_reproach = " why " in suspect
    return "suspect" if suspect and subject and (is_reproach or not is_question) else None


def _stated(plain: str, subject: list[str]) -> PromptCue | None:
    habit = _has(plain, phrases.HABITS)
    if habit and _is_an_order(plain.partition(habit)[2], habit):
        return "rule"
    if _has(plain, phrases.FACTS):
        return "fact"
    is_repeated = _has(plain, phrases.REPEATED) and len(subject) > 1
    return "correction" if is_repeated or _names_a_choice(plain) else None


def _what_we_do(plain: str) -> str:
    for rest in plain.split(" ^ we ")[1:]:
        verb = rest.removeprefix("still ").partition(" ")[0]
        if verb not in phrases.NO_CUSTOM_AFTER_WE and not verb.endswith("ed"):
            return verb
    return ""


def _names_a_choice(plain: str) -> bool:
    """`use pnpm, not npm` is about tools. `use a map instead of the list` is about the code at hand."""
    if plain.count(" ") > 16 or _has(plain, phrases.POINTERS):
        return False
    return bool(_has(plain, phrases.BANS) or (_has(plain, phrases.CHOOSES) and _has(plain, phrases.CONTRASTS)))


def _is_an_order(rest: str, habit: str) -> bool:
    """`always run the tests`, but not `always fails on CI` or `never seen that`."""
    if habit not in (" ^ always ", " ^ never ", " ^ we always ", " ^ we never "):
        return True
    verb = rest.partition(" ")[0]
    inflected = verb.endswith(("s", "ed", "ing")) and not verb.endswith(("ss", "us", "eed", "bring", "embed"))
    return bool(verb) and verb not in _NO_VERB and not inflected


def _about_rules_file(plain: str, subject: list[str]) -> PromptCue | None:
    """`add to AGENTS.md: …` dictates a rule. `add this to AGENTS.md` points at one that only the agent can see."""
    words = plain.split()
    if any(sign in plain for sign in (" says ", " said ", " doesnt your ", " according to ", " did you read ")):
        return "suspect"
    asks = ("^", "you", "lets", "and", "also", "should")
    if not any(word in phrases.WRITES and before in asks for before, word in zip(words, words[1:], strict=False)):
        return None
    dictates = any(sign in plain for sign in (" md ^ ", " memory ^ ", " that ", " always ", " never ", " must "))
    if dictates and len(subject) > 1:
        return "rule"
    points = any(word in words for word in ("this", "learning", "rule", "lesson", "so", "note"))
    return "suspect" if dictates or points else None


def _dictated(sentence: str) -> str:
    """The rule itself, without the request to write it down."""
    for opening in (".md: ", ".md - ", ".md that ", " instruct that ", " instruction to ", "memory: ", "memory that "):
        at = sentence.lower().find(opening)
        if at >= 0:
            return sentence[at + len(opening) :]
    return sentence
