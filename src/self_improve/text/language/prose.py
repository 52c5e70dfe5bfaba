"""The user's own sentences in a prompt, without what they pasted."""

from self_improve.text.language import phrases

PASTED = (">", "|", "#", "$", "+", "//", "{", "}", "[", "<")
"""How a line of code, output or quotation starts."""
_REPORTS = (" wrote:", " writes:", " said:", " says:", " reads:", " replied:", " commented:", " suggests:")
_BEFORE_NO_ORDER = frozenset("^ i we you they should must will would can to".split())
_SPELLINGS = {"u": "you", "ur": "your", "dnt": "dont"}


def typed_lines(prompt: str) -> list[str]:
    """Those that are not fenced, indented or marked as pasted."""
    lines = "\n".join(prompt.split("```")[::2]).split("\n")
    return [line for line in lines if line.strip() and not line.startswith((*PASTED, "    ", "\t"))]


def own_words(prompt: str) -> str:
    """Without lists, quotations of several sentences, and whatever follows `Kim wrote:`."""
    text = "\n".join(line.strip() for line in typed_lines(prompt) if not line.startswith(("- ", "* ", '"', "“")))
    parts = text.replace("“", '"').replace("”", '"').split('"')
    is_speech = [at % 2 and any(end in part for end in (". ", "! ", "\n")) for at, part in enumerate(parts)]
    if any(is_speech) and len(parts) % 2:
        text = '"'.join("…" if is_cut else part for part, is_cut in zip(parts, is_speech, strict=True))
    lower = text.lower()
    for sign in _REPORTS:
        before, found, _ = lower.partition(sign)
        if found and not before.endswith((" i", "\ni")) and before != "i":
            text, lower = text[: len(before)], before
    return text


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
    return f" {' '.join(_with_its_comma(words))} "


def _with_its_comma(words: list[str]) -> list[str]:
    """`In packages/api always use pnpm` has two clauses, though nobody types the comma."""
    at = next((at for at, word in enumerate(words[:7]) if word in ("always", "never")), 0)
    is_a_place = at > 2 and words[1] in ("in", "for", "inside", "under") and words[at - 1] not in _BEFORE_NO_ORDER
    if is_a_place and words[at + 1 :] and words[at + 1] in phrases.WORKS:
        return [*words[:at], "^", *words[at:]]
    return words
