"""Finds, in what the user typed, the sentences that may hold beyond the task. Runs at every prompt, so without `re`."""

from __future__ import annotations

from self_improve.events.digest import digest
from self_improve.text.excerpt import one_line, redacted
from self_improve.text.language import phrases, retraction
from self_improve.text.language.phrases import found_in
from self_improve.text.language.prose import own_words, plain_words, sentences_of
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
_MOST = 3  # Statements in one prompt. More make a specification.
_ABOUT_THE_FILE = frozenset(
    terms("learning learnings lesson claude agents md memory rule instruction instruct well new")
)
_OF_WRITING = frozenset(terms(f"{' '.join(phrases.WRITES)} file down"))
_AFTER_A_PRONOUN = frozenset("^ in on for with before after again first way like".split())
_NO_VERB = frozenset("the a an and or are in on at it is was been get got had saw see worked seen".split())


def statements_in(prompt: Event) -> list[Event]:
    """One event for each, with its cue. The rest of a prompt is not in them."""
    found, rest = _read(prompt.text)
    if not found:
        return []
    task = " ".join(sentence for sentence in rest if sentence.count(" ") > 1).split()
    fixed = [word for word in task if word.strip(".,:;!?").isalpha()]
    frame = f"{digest(' '.join(fixed))[:8]} {digest(' '.join(task))[:8]}" if task else ""
    texts = ((cue, one_line(redacted(words, 600), 300)) for cue, words in found)
    # Hooks and transcripts share no id for a prompt.
    return [
        prompt.but(cue=cue, text=sentence, id=digest(f"-{sentence}" if cue == "retraction" else sentence), frame=frame)
        for cue, sentence in texts
    ]


def read(prompt: str) -> _Cued:
    """The first statement."""
    return [*_read(prompt)[0], _NOTHING][0]


def _read(prompt: str) -> tuple[list[_Cued], list[str]]:
    """Those that are sure, or else the first that may be and says something. And the prompt's other sentences."""
    prose = own_words(prompt)
    is_long = len(prose) > _TYPED_LENGTH or (prompt.count("\n#") > 1 and "```" not in prompt)
    is_long = is_long or prose.startswith(("You are a ", "You are an "))
    sentences = sentences_of(prose if len(prose) < 3000 else prose[:1000].rpartition("\n")[0])
    if is_long:  # People put their own words before or after what they paste.
        sentences = sentences[:2] + sentences[2:][-2:]
    sure: list[_Cued] = [
        ("retraction", sentence) for sentence in sentences if not is_long and retraction.claims(sentence)
    ]
    doubtful: list[_Cued] = []
    at = 0
    while at < len(sentences):
        (cue, text), taken = _statement(sentences[at], sentences[at + 1 : at + 3], is_long)
        (sure if cue in SURE else doubtful if cue else []).append((cue, text))
        at += taken
    found = sure[:_MOST] or sorted(doubtful, key=lambda pair: len(terms(pair[1])) < 3)[:1]
    return found, [
        sentence for sentence in sentences if not any(sentence in text or text in sentence for _, text in found)
    ]


def _statement(sentence: str, following: list[str], is_long: bool) -> tuple[_Cued, int]:
    """With how many sentences it takes."""
    cue, text = _cue(sentence, following[:1], is_long)
    if cue in SURE and not is_beyond_doubt(cue, text):
        cue = "suspect"
    is_to_be_kept = bool(cue) and any(map(points_at_advice, following[:1])) and _can_stand_alone(sentence)
    is_an_order = cue in SURE or is_to_be_kept or is_beyond_doubt("suspect", sentence)
    is_an_order = is_an_order and cue != "feature" and not is_long
    if not is_an_order or (cue not in SURE and found_in(plain_words(sentence), phrases.FOR_NOW)):
        return (cue, text), 1
    parts, taken, lasts = [text if cue in SURE else sentence], 1, cue in SURE
    for later in following:
        plain = plain_words(later)
        if points_at_advice(later):
            lasts = True
        elif plain.count(" ") < 16 and found_in(plain, phrases.SCOPES) and not found_in(plain, phrases.FOR_NOW):
            parts, lasts = [*parts, later], lasts or (bool(cue) and " only " not in plain)
        elif cue and (plain.startswith(phrases.SEQUELS) or _offers_another(plain_words(sentence), plain)):
            parts, lasts = [*parts, later], lasts or plain.startswith(" ^ always ")
        else:
            break
        taken += 1
    if taken == 1 or not (cue or lasts):
        return (cue, text), 1
    whole = " ".join([*(part if part.endswith((".", "!", "。")) else f"{part}." for part in parts[:-1]), parts[-1]])
    return (cue if cue in SURE or not lasts else "rule", whole), taken


def _offers_another(ban: str, plain: str) -> bool:
    """`Never use npm. Use pnpm.`"""
    is_a_ban = found_in(ban, (" never use ", " dont use ", " do not use ", " stop using "))
    return bool(is_a_ban) and plain.startswith((" ^ use ", " ^ always use ")) and plain.count(" ") < 10


def points_at_advice(sentence: str) -> bool:
    """`Add this rule to CLAUDE.md.` `Remember that.` It has no subject of its own."""
    plain = plain_words(sentence)
    if any(term not in _ABOUT_THE_FILE and term not in _OF_WRITING for term in terms(sentence)):
        return False
    words = plain.split()
    is_to_be_kept = found_in(plain, phrases.RULE_FILES) and not phrases.WRITES.isdisjoint(words)
    return not {"this", "that", "it"}.isdisjoint(words) and bool(is_to_be_kept or plain.startswith(" ^ remember "))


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
        return not phrases.TOOLS.isdisjoint(plain.split()) or (
            bool(found_in(plain, phrases.REPEATED)) and _orders(plain)
        )
    if cue == "fact":
        return " we want " not in plain and (
            len(plain.split()) <= _SHORT or not phrases.TOOLS.isdisjoint(plain.split())
        )
    if cue == "suspect":
        return _orders(plain) or plain.startswith(" ^ we ")
    return _holds_as_a_rule(plain)


def may_be_advice(sentence: str) -> bool:
    """Whether a doubtful sentence could be kept as it is: an order, or something said of habits. No question can."""
    if not _can_stand_alone(sentence):
        return False
    plain = plain_words(sentence)
    signs = phrases.LASTING + phrases.HABITS + phrases.FACTS + phrases.BANS + phrases.FIRM + (" always ", " never ")
    return bool(found_in(f"{plain}^ ", signs)) or (_orders(plain) and not _leans_on_its_context(sentence, plain))


def is_cut(sentence: str) -> bool:
    """It was too long to keep, had a quotation taken out, or goes on in a list or in pasted text."""
    return sentence.endswith(("…", ":", "：", ",", "，")) or '"…"' in sentence


def _can_stand_alone(sentence: str) -> bool:
    is_finished = not sentence.endswith(("?", "？")) and not is_cut(sentence)
    return is_finished and len(terms(sentence)) > 1 and not _points_back(plain_words(sentence))


def asks_to_remember(sentence: str) -> bool:
    """It deserves an answer, even if it is too doubtful to keep. `Remember to` is mostly about the task."""
    start = sentence.lower().removeprefix("please").lstrip(", ")
    return start.startswith(("remember", "记住")) and not (start.startswith("remember to ") or start.endswith("?"))


def _leans_on_its_context(sentence: str, plain: str) -> bool:
    for phrase in phrases.EVERY_TIME_HERE:
        plain = plain.replace(phrase, " ")
    is_question = sentence.endswith("?") and not (found_in(plain, phrases.POLITE) and found_in(plain, phrases.HABITS))
    if found_in(plain, phrases.HABITS + phrases.LASTING) and not phrases.TOOLS.isdisjoint(plain.split()):
        plain = plain.replace(" here ", " ")  # Beside a tool and an `always`, it means the project.
    points = found_in(plain, phrases.HERE_AND_NOW + phrases.OF_A_PRODUCT + phrases.RULE_FILES) or _points_back(plain)
    return is_question or bool(points) or sentence.startswith("(") or plain.startswith((" ^ if ", " ^ when "))


def _points_back(plain: str) -> bool:
    """`Keep that in mind` and `she is right` mean nothing without what was said before them."""
    for phrase in phrases.LASTING:
        plain = plain.replace(phrase, " ^ ")
    words = [*plain.split(), "^"]
    if not {"he", "she", "former", "latter"}.isdisjoint(words):
        return True
    for at, word in enumerate(words):
        if word in ("it", "that", "them", "so") and words[at + 1] in _AFTER_A_PRONOUN:
            return all(before in phrases.WORKS or not terms(before) for before in words[:at])
    return False


def _holds_as_a_rule(plain: str) -> bool:
    habit = _first_habit(plain)
    before, _, rest = plain.partition(habit) if habit else ("", "", "")
    if " ^ next time " in plain:
        return _orders(plain.replace("next time", "^"))
    if plain.startswith(" ^ remember that "):  # Not `remember that bug`.
        return bool(found_in(plain, (*phrases.OBLIGES, " is ", " are ", " dont ", " should ")))
    if lasting := found_in(plain, phrases.LASTING):
        return bool(habit) or not _only_looks_ahead(plain.partition(lasting)[2])
    if not habit:
        return True
    if "prefer" in habit or "like" in habit or "hate" in habit or "want" in habit:
        return not rest.startswith(("the ", "it ", "to have "))
    if habit.startswith(" ^ stop "):
        return not phrases.TOOLS.isdisjoint(rest.split()) or len(rest.split()) > 1
    return (
        before.count(" ") <= _LEAD_IN
        and (_starts_with_work(rest) or bool(found_in(f"{rest}^ ", phrases.IN_ORDER)))
        and not found_in(before, (" fix ", " say ", " translate "))
    )


def _only_looks_ahead(words: str) -> bool:
    """After `in future`, `we can add more` is a plan, where `add more` and `we must add more` are advice."""
    subject, verb, *_ = [*words.removeprefix("^ ").split(), "", ""]
    if words.startswith(("with ", "to ", "i want to ")):  # As in `going forward with option 2`.
        return True
    return subject in ("we", "i", "it", "this", "they") and verb in ("can", "could", "might", "may", "would")


def _first_habit(plain: str) -> str:
    """The phrase of `HABITS` that comes first in a sentence. A later one may only go on: `…, always cents`."""
    return min((habit for habit in phrases.HABITS if habit in plain), key=plain.index, default="")


def _orders(plain: str) -> bool:
    """One of its clauses tells the agent to do, or not to do, something of its own work."""
    clauses = (clause.strip().removeprefix("dont ").removeprefix("do not ") for clause in plain.split("^"))
    return any(_starts_with_work(clause) for clause in clauses)


def _starts_with_work(words: str) -> bool:
    verb = next((word for word in words.split() if not word.endswith("ly") or word == "reply"), "")
    return verb in phrases.WORKS


def _cue(sentence: str, following: list[str], is_long: bool) -> _Cued:
    plain = plain_words(sentence)
    subject = [term for term in terms(sentence) if term not in _ABOUT_THE_FILE]
    if found_in(plain, phrases.RULE_FILES) and (cue := _about_rules_file(plain, subject)):
        return cue, _dictated(sentence) if cue == "rule" else sentence
    if found_in(plain, phrases.WISHES) and subject:
        return "feature", sentence
    if found_in(plain, phrases.SUPPOSED) or found_in(plain, phrases.FOR_NOW):
        return _NOTHING
    if (doubt := _doubt(sentence, plain, is_long)) is not None:
        return doubt
    is_question = sentence.endswith(("?", "？", "吗")) and not found_in(plain, phrases.POLITE)
    if _is_said_to_last(plain) and not is_question:
        return ("rule", sentence) if subject else ("suspect", " ".join([sentence, *following]))
    cue = _implied(plain, subject, is_question, is_long)
    return (cue, sentence) if cue else _NOTHING


def _is_said_to_last(plain: str) -> bool:
    is_reminder = " ^ keep in mind " in plain and found_in(plain, phrases.OBLIGES)
    return bool(is_reminder or found_in(plain, phrases.LASTING))


def _doubt(sentence: str, plain: str, is_long: bool) -> _Cued | None:
    """What is left of a sentence that cannot be sure: it is unfinished or hedged, or about one choice, or about what
    the code does. None for any other."""
    is_choice = found_in(plain, phrases.AT_HAND) and found_in(plain, (" prefer ", "喜欢"))
    if sentence.endswith((":", "：")) or found_in(plain, phrases.HEDGES):
        may_last = not is_long and found_in(plain, phrases.LASTING + phrases.HABITS)
    elif is_choice or " ^ next time the " in plain:
        may_last = found_in(plain, phrases.LASTING)
    else:
        return None
    return ("suspect", sentence) if may_last else _NOTHING


def _implied(plain: str, subject: list[str], is_question: bool, is_long: bool) -> PromptCue | None:
    """Of a sentence that does not say outright that it is for later too."""
    if is_long:
        return "suspect" if found_in(plain, phrases.HABITS) and not is_question else None
    if subject and not is_question and (cue := _stated(plain, subject)):
        return cue
    if found_in(plain, phrases.PRAISE):
        return "praise"
    suspect = found_in(plain, phrases.SUSPECT + phrases.HABITS + phrases.FACTS + phrases.REPEATED)
    suspect = suspect or found_in(plain + "^ ", phrases.CUSTOMS + phrases.FIRM) or _what_we_do(plain)
    is_reproach = " why " in suspect
    return "suspect" if suspect and subject and (is_reproach or not is_question) else None


def _stated(plain: str, subject: list[str]) -> PromptCue | None:
    habit = _first_habit(plain)
    if habit and _is_an_order(plain.partition(habit)[2], habit):
        return "rule"
    if found_in(plain, phrases.FACTS):
        return "fact"
    is_repeated = found_in(plain, phrases.REPEATED) and len(subject) > 1
    return "correction" if is_repeated or _names_a_choice(plain) else None


def _what_we_do(plain: str) -> str:
    for rest in plain.split(" ^ we ")[1:]:
        verb = rest.removeprefix("still ").partition(" ")[0]
        if verb not in phrases.NO_CUSTOM_AFTER_WE and not verb.endswith("ed"):
            return verb
    return ""


def _names_a_choice(plain: str) -> bool:
    """`use pnpm, not npm` is about tools. `use a map instead of the list` is about the code at hand."""
    if plain.count(" ") > 16 or found_in(plain, phrases.POINTERS):
        return False
    return bool(
        found_in(plain, phrases.BANS) or (found_in(plain, phrases.CHOOSES) and found_in(plain, phrases.CONTRASTS))
    )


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
    asks_for_a_text = " md that " in plain and found_in(plain.partition(" md that ")[0], (" a ", " an "))
    if asks_for_a_text and not found_in(plain, (*phrases.OBLIGES, " should ")):  # `A section that explains the build`.
        return None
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
