"""Outlines, front matter and our blocks, in files as people write them."""

import pytest

from self_improve.text.markdown import front_matter, outline
from self_improve.text.markdown.blocks import Blocks

NOTES = """# Notes
- # a bullet
````md
```
## An example
```
````
    indented
A paragraph
---
##\u3000构建 ##
~~~
# never closed
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_headings_and_fences_are_told_apart(newline):
    text = NOTES.replace("\n", newline)
    assert [(it.number, it.level, it.heading) for it in outline.read(text) if it.level] == [
        (1, 1, "Notes"),
        (11, 2, "构建"),
    ]
    assert outline.fenced_lines(text) == {3, 4, 5, 6, 7, 12, 13}


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ("---\npaths: **/*.ts\n---\n", "**/*.ts"),
        ('---\r\npaths:\r\n  - "a/*"\r\n- b\r\nname: x\r\n--- \r\n', '- "a/*"\n- b'),
        ("---\nname: x\n---\npaths: in the body\n", None),
        ("---\npaths: never closed\n", None),
        ("# Rules\n---\npaths: between two rules\n---\n", None),
    ],
)
def test_a_field_counts_only_in_the_front_matter(text, paths):
    assert front_matter.as_written(text, "paths") == paths


def test_bad_yaml_is_named_by_its_line_in_the_file():
    with pytest.raises(front_matter.NotYaml) as raised:
        front_matter.fields(front_matter.lines_of("---\nname: x\ndescription: a: b\n---\n"))
    assert raised.value.line == 3


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_what_the_user_wrote_in_our_block_outlives_it(newline):
    blocks, is_ours = Blocks("waiting"), lambda line: line.startswith("- ours")
    text = blocks.put(f"# Mine{newline}last line", "a", ["- ours 1"], is_ours)
    text = blocks.put(text.replace("- ours 1", f"- ours 1{newline}my remark"), "a", ["- ours 2"], is_ours)
    assert [block["body"].split() for block in blocks.find(text)] == [["-", "ours", "2"]]
    assert blocks.put(text, "a", [], is_ours) == "# Mine\nlast line\nmy remark\n".replace("\n", newline)


def test_a_block_that_lost_its_end_does_not_swallow_the_next():
    blocks = Blocks("waiting")
    torn = "<!-- self-improve waiting a -->\nmy remark\n"
    text = blocks.put(torn, "a", ["ours"], lambda line: line == "ours")
    assert blocks.without(text, {"a"}, lambda line: line == "ours") == torn
