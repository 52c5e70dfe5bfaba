"""The words of a text that carry its subject, reduced so that two wordings can be compared."""

_COMMON = frozenset(
    """a about actually add added after again all also always am an and any anymore are as at avoid be because been
    before being but by can cannot could did do does doing don dont done each else ever every first for forward from
    future get going has have here how i if in instead into is it its just keep know let lets like ll longer make me
    mind more must my need needs never next no not note now of off ok okay on once one only or other our out over please
    prefer rather re reason remember run running runs same see should shouldn so some stop such sure t than that the
    their them then there these they this those time to too try u up us use used uses using ve very want was way we were
    what when whenever where which while who why will with without work works would yes you your""".split()
)
_COMMON_HAN = """以后 今后 记住 记得 不要 一律 永远 总是 始终 每次 我们 必须 应该 使用
    请 都 要 用 的 了 是 在 再 别 不 吧 和 把""".split()
_SIGNS = "".join(c if c.isalnum() else " " for c in map(chr, range(128)))
_SHORT_FORMS = {"compat": "compatibility", "env": "environment", "var": "variable", "dep": "dependency"}


def is_han(letter: str) -> bool:
    return "\u3400" <= letter <= "\u9fff"


def terms(text: str) -> list[str]:
    """In order, without repeats. Chinese has no spaces, so its terms are pairs of characters."""
    text = text.lower()
    found = []
    if not text.isascii():
        for word in _COMMON_HAN:
            text = text.replace(word, " ")
        for run in "".join(c if is_han(c) else " " for c in text).split():
            found += [run[at : at + 2] for at in range(len(run) - 1)]
        text = "".join(c if c.isalnum() and not is_han(c) else " " for c in text)
    words = text.translate(_SIGNS).split()
    found += [stem(word) for word in words if len(word) > 1 and word not in _COMMON]
    return list(dict.fromkeys(found))


def stem(word: str) -> str:
    if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us")):
        word = word[:-3] + "y" if word.endswith("ies") else word[:-1]
    word = _SHORT_FORMS.get(word, word)
    for ending in ("ing", "ed", "e"):
        if word.endswith(ending) and len(word) - len(ending) > 2:
            word = word.removesuffix(ending)
            break
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] and word.isalpha() else word
