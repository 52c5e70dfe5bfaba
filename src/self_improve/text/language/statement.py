"""Finds, in what the user typed, the sentence that may hold beyond the task. Runs at every prompt, so without `re`."""

from __future__ import annotations

from self_improve.events.digest import digest
from self_improve.text.excerpt import one_line, redacted
from self_improve.text.language import phrases
from self_improve.text.language.terms import terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.events.event import Event

SURE = ("rule", "fact", "correction", "feature")
ASKED_ABOUT = ("suspect", "praise")

_TYPED_LENGTH = 600  # Longer prompts are mostly task descriptions and pasted text, full of "always" and "never".
_PASTED = (">", "|", "#", "$", "+", "- ", "* ", "//", "{", "}", "[", "<", "    ", "\t", '"', "“")
_SPELLINGS = {"u": "you", "ur": "your", "dnt": "dont"}
_ABOUT_THE_FILE = frozenset(
    terms("learning learnings lesson claude agents md memory rule instruction instruct well new")
)
_NO_VERB = frozenset("the a an and or are in on at it is was been get got had saw see worked seen".split())


def reduce_to_statement(prompt: Event) -> None:
    """Leaves the event with that sentence and its cue, or with no text: other prompts are never stored."""
    prompt.cue, sentence = read(prompt.text)
    prompt.text = one_line(redacted(sentence, 600), 300)
    prompt.id = digest(prompt.text)  # Hooks and transcripts share no id for a prompt.


def read(prompt: str) -> tuple[str, str]:
    prose = _prose(prompt)
    is_long = len(prose) > _TYPED_LENGTH or (prompt.count("\n#") > 1 and "```" not in prompt)
    sentences = sentences_of(prose if len(prose) < 3000 else prose[:1000].rpartition("\n")[0])
    if is_long:  # People put their own words before or after what they paste.
        sentences = sentences[:2] + sentences[2:][-2:]
    found = ("", "")
    for at, sentence in enumerate(sentences):
        cue, text = _cue(sentence, sentences[at + 1 : at + 2], is_long)
        if cue in SURE:
            return cue, text
        found = found if found[0] or not cue else (cue, text)
    return found


def _prose(prompt: str) -> str:
    outside_fences = "\n".join(prompt.split("```")[::2])
    lines = outside_fences.split("\n")
    return "\n".join(line.strip() for line in lines if line.strip() and not line.startswith(_PASTED))


def sentences_of(prose: str, longest: int = 500) -> list[str]:
    for end in (". ", "! ", "? ", "。", "！", "？"):
        prose = prose.replace(end, end + "\n")
    for short in ("e.g. ", "i.e. ", " vs. ", " cf. "):
        prose = prose.replace(short + "\n", short)
    return [line.strip() for line in prose.split("\n") if 3 < len(line.strip()) < longest]


def plain_words(sentence: str) -> str:
    """As `phrases` describes it. Quoted words are not the speaker's."""
    text = " ".join(sentence.lower().replace("“", '"').replace("”", '"').split('"')[::2])
    for mark in (", ", ": ", "; ", " - ", " — ", "，", "：", "；"):
        text = text.replace(mark, " ^ ")
    text = text.replace("'", "").replace("’", "")
    text = text.replace("no reason", "not-a-reason").replace("no more", "not-more")
    words = ["^"]
    for word in "".join(c if c.isalnum() or c in "^-" else " " for c in text).split():
        if words[-1] != "^" or (word != "^" and word not in phrases.FILLERS):
            words.append(_SPELLINGS.get(word, word))
    return f" {' '.join(words)} "


def _has(plain: str, phrases: tuple[str, ...]) -> str:
    return next((phrase for phrase in phrases if phrase in plain), "")


def _cue(sentence: str, following: list[str], is_long: bool) -> tuple[str, str]:
    plain = plain_words(sentence)
    subject = [term for term in terms(sentence) if term not in _ABOUT_THE_FILE]
    if any(name in plain for name in phrases.RULE_FILES):
        cue = _about_rules_file(plain, subject)
        if cue:
            return cue, _dictated(sentence) if cue == "rule" else sentence
    if _has(plain, phrases.WISHES) and subject:
        return "feature", sentence
    if _has(plain, phrases.SUPPOSED) or _has(plain, phrases.FOR_NOW):
        return "", ""
    is_question = sentence.endswith(("?", "？", "吗")) and not _has(plain, phrases.POLITE)
    is_partial = sentence.endswith((":", "：")) or _has(plain, phrases.HEDGES)
    if is_partial:
        return ("suspect", sentence) if _has(plain, phrases.LASTING + phrases.HABITS) and not is_long else ("", "")
    is_choice = _has(plain, phrases.AT_HAND) and _has(plain, (" prefer ", "喜欢"))
    if is_choice or " ^ next time the " in plain:  # About one choice, or about what the code does.
        return ("suspect", sentence) if _has(plain, phrases.LASTING) else ("", "")
    is_reminder = " ^ keep in mind " in plain and _has(plain, phrases.OBLIGES)
    if (is_reminder or _has(plain, phrases.LASTING)) and not is_question:
        if subject:
            return "rule", sentence
        return ("suspect", " ".join([sentence, *following]))
    if is_long:
        return ("suspect", sentence) if _has(plain, phrases.HABITS) and not is_question else ("", "")
    if subject and not is_question:
        habit = _has(plain, phrases.HABITS)
        if habit and _is_an_order(plain.partition(habit)[2], habit):
            return "rule", sentence
        if _has(plain, phrases.FACTS):
            return "fact", sentence
        if _has(plain, phrases.REPEATED) and len(subject) > 1:
            return "correction", sentence
        if _names_a_choice(plain):
            return "correction", sentence
    if _has(plain, phrases.PRAISE):
        return "praise", sentence
    suspect = _has(plain, phrases.SUSPECT + phrases.HABITS + phrases.FACTS + phrases.REPEATED)
    suspect = suspect or _has(plain + "^ ", phrases.CUSTOMS) or _what_we_do(plain)
    is_reproach = " why " in suspect
    return ("suspect", sentence) if suspect and subject and (is_reproach or not is_question) else ("", "")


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


def _about_rules_file(plain: str, subject: list[str]) -> str:
    """`add to AGENTS.md: …` dictates a rule. `add this to AGENTS.md` points at one that only the agent can see."""
    words = plain.split()
    if any(sign in plain for sign in (" says ", " said ", " doesnt your ", " according to ", " did you read ")):
        return "suspect"
    asks = ("^", "you", "lets", "and", "also", "should")
    if not any(word in phrases.WRITES and before in asks for before, word in zip(words, words[1:], strict=False)):
        return ""
    dictates = any(sign in plain for sign in (" md ^ ", " memory ^ ", " that ", " always ", " never ", " must "))
    if dictates and len(subject) > 1:
        return "rule"
    return (
        "suspect"
        if dictates or any(word in words for word in ("this", "learning", "rule", "lesson", "so", "note"))
        else ""
    )


def _dictated(sentence: str) -> str:
    """The rule itself, without the request to write it down."""
    for opening in (".md: ", ".md - ", ".md that ", " instruct that ", " instruction to ", "memory: ", "memory that "):
        at = sentence.lower().find(opening)
        if at >= 0:
            return sentence[at + len(opening) :]
    return sentence
