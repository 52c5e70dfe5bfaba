"""A file or a folder is always guessed wrong, and the agent then reads the same other one."""

from __future__ import annotations

from self_improve.text.repairs import paths, spelling, words
from self_improve.text.repairs.kind import Kind, Sample
from self_improve.text.repairs.repair import Mend, Repair
from self_improve.text.shell.paths import folder_in, resolved

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from self_improve.text.repairs.kind import Failed
    from self_improve.text.repairs.next_call import NextCall

_SAME_FORMATS = ("yml yaml", "js mjs cjs jsx ts mts cts tsx", "md mdx", "json jsonc json5", "htm html", "jpg jpeg")
_OTHER_ROLES = frozenset("test tests spec example sample template mock bak old local env secret secrets key".split())
"""A file whose name differs in one of these is another file, however alike the two are."""


def _split(path: str) -> tuple[str, str, str]:
    """A path's folder, the stem of its name, and its extension."""
    folder, _, name = path.rpartition("/")
    stem, dot, extension = name[1:].rpartition(".")
    return (folder, name[0] + stem, extension) if dot else (folder, name, "")


def _is_the_same(wrong: str, right: str) -> bool:
    (folder, stem, extension), (new_folder, new_stem, new_extension) = _split(wrong), _split(right)
    is_one_format = any({extension, new_extension} <= set(formats.split()) for formats in _SAME_FORMATS)
    has_the_name = "".join(spelling.parts(stem)) == "".join(spelling.parts(new_stem))
    return folder == new_folder and has_the_name and (extension == new_extension or is_one_format)


def _may_be_meant(wrong: str, right: str) -> bool:
    """A namesake elsewhere, a file beside it whose name starts alike, or the folder that holds a guessed folder."""
    (folder, stem, extension), (new_folder, new_stem, new_extension) = _split(wrong), _split(right)
    if not _OTHER_ROLES.isdisjoint(set(spelling.parts(stem)) ^ set(spelling.parts(f"{new_stem} {new_extension}"))):
        return False
    if right == folder:
        return not extension
    if (stem, extension) == (new_stem, new_extension):
        return stem.lower() not in ("index", "main", "mod", "__init__", "page", "route", "readme", "package", "skill")
    numbers = [[part for part in spelling.parts(name) if part.isdigit()] for name in (stem, new_stem)]
    is_beside = folder == new_folder and extension == new_extension and numbers[0] == numbers[1]
    return is_beside and stem[:4] == new_stem[:4]


def _learn(failed: Failed) -> Repair | None:
    wrong, step = failed.missing_path, failed.step
    if failed.failure.cause.lacks != "path" or not paths.is_relative(wrong) or "*" in wrong or wrong == ".":
        return None
    if step and not paths.shown_by(step):
        return None
    mistake = Repair("file", wrong=wrong)
    read = [path for path in failed.read if paths.is_relative(path) and path not in (wrong, ".")]
    if same := [path for path in read if _is_the_same(wrong, path)]:
        return mistake.with_fix(same[:1], is_sure=True)
    meant = [path for path in read if _may_be_meant(wrong, path)]
    return mistake.with_fix(meant[:1], is_sure=False) if meant else mistake


def _mend(call: NextCall, repair: Repair) -> Iterator[Mend]:
    wrong, right = (f"{call.top}/{path}" for path in (repair.wrong, *(repair.right or ())))
    if call.machine.exists(wrong) is not False or not call.machine.exists(right):
        return
    why = f"{_describe(repair)}."
    if call.tool == "read" and resolved(call.cwd, call.text) == wrong:
        yield Mend([(0, len(call.text), call.machine.with_drive(right))], why, [right])
    for step in call.steps if all(other.only_looks or other.changes_folder for other in call.reading.steps) else ():
        for at in paths.needed_by(step) if paths.shown_by(step) else ():
            if resolved(step.works_in, step.words[at]) == wrong:
                path = right if step.words[at].startswith("/") else folder_in(step.works_in, right)
                yield Mend(words.replaced(step, at, [call.typed(path)]), why, [right])


def _describe(repair: Repair) -> str:
    return f"There is no `{repair.wrong}`, so `{''.join(repair.right or ())}` is read"


KIND = Kind(
    _mend,
    _describe,
    (
        Sample(
            "read TOP/.lintrc.yml",
            "read TOP/.lintrc.yaml",
            after=("read TOP/.lintrc.yml", "File does not exist.", "read TOP/.lintrc.yaml"),
            files=".lintrc.yaml",
        ),
        Sample(
            "grep -n port web/vite.config.js",
            "grep -n port web/vite.config.ts",
            after=("read TOP/web/vite.config.js", "File does not exist.", "read TOP/web/vite.config.ts"),
            files="web/vite.config.ts",
        ),
    ),
    learn=_learn,
)
