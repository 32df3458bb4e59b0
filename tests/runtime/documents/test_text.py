import json
import random

import pytest

from runtime.documents import text
from runtime.documents.text import DocumentError, Style, parse, rewrite

DOCUMENT = {"name": "Café", "properties": {"activities": [{"name": "A", "n": 1}], "annotations": []}}
BY_HAND = """{
  "name": "Orders",
  "properties" : {
    "activities": [
      { "name": "A", "inputs": [ { "name": "In" } ], "ratio": 1.50, "url": "a\\/b" },

      {
        "name": "B",
        "dependsOn": [ ]
      }
    ]
  }
}
"""


@pytest.mark.parametrize(
    ("content", "cause", "line"),
    [
        (b"", "empty", 1),
        (b'{\n"a": [,]}', "expecting value", 2),
        (b'{/* one\ntwo */\n"a" 1}', "column 5", 3),
        (b"```json\n{}\n```", "Markdown fence", 1),
        ('{\n\xa0\xa0"a": 1}'.encode(), "no-break", 2),
        (b'{"a": {\n...\n}}', "ellipsis", 2),
        (b'{\n# why\n"a": 1}', "starts with //", 2),
        (b'{\n/* why\n"a": 1}', "no closing", 2),
        (b'{\n<<<<<<< HEAD\n"a": 1}', "merge conflict", 2),
        ("{\n\u201ca\u201d: 1}".encode(), "straight double quotes", 2),
        (b'{\n"a": "C:\\data"}', r"write a backslash as \\\\", 2),
        (b'{\n"a": [1', "ends before", 2),
        (b'{\n"a": "caf\xe9"}', "not UTF-8", 2),
        (b"[]", "one JSON object", 1),
        (b'{"a": NaN}', "NaN", None),
        (b'{"a": 1e999}', "infinite", None),
        (b'{"a": %s}' % (b"9" * 5000), "64 bits", None),
        (b'{"a": "\\ud800"}', "surrogate", None),
        (b'{"a": %s%s}' % (b"[" * 201, b"]" * 201), "nested", None),
        (b'{"a": %s}' % (b"[" * 100_000), "nested", None),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_is_refused_with_its_cause_and_line(content, cause, line):
    with pytest.raises(DocumentError, match=cause) as caught:
        parse(content)
    assert caught.value.line == line


def test_a_syntax_error_does_not_quote_what_may_be_a_password():
    with pytest.raises(DocumentError) as caught:
        parse(b'{"password": hunter2}')
    assert "hunter" not in str(caught.value)


def test_a_file_past_the_size_limit_is_refused():
    with pytest.raises(DocumentError, match="16 MB"):
        parse(b" " * (text.MAX_DOCUMENT_SIZE + 1))


def test_a_new_file_is_written_as_adf_writes_it():
    assert Style().dump(DOCUMENT) == json.dumps(DOCUMENT, indent="\t", ensure_ascii=False).encode()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "options",
    [
        {"indent": "\t", "ensure_ascii": False},
        {"indent": 2, "ensure_ascii": False},
        {"indent": 4},
        {"indent": 4, "separators": (",", ":  ")},
        {"separators": (",", ":")},
        {},
    ],
)
def test_an_edit_keeps_the_style_of_the_file(options, newline, encoding):
    def saved(document):
        return (json.dumps(document, **options) + "\n").replace("\n", newline).encode(encoding)

    added = {"activities": [{"name": "Zoë", "list": [1, 2]}, {"name": "A", "n": 2}], "annotations": ["x"]}
    edited = {"name": "Café", "properties": added | {"folder": {"name": "f"}}}
    assert rewrite(saved(DOCUMENT), DOCUMENT) == saved(DOCUMENT)
    assert rewrite(saved(DOCUMENT), edited) == saved(edited)
    assert rewrite(saved(edited), DOCUMENT) == saved(DOCUMENT)


def edited_by(change):
    document = parse(BY_HAND.encode())
    change(document["properties"]["activities"])
    return rewrite(BY_HAND.encode(), document).decode()


def test_an_edit_to_a_hand_formatted_file_changes_nothing_else():
    assert edited_by(lambda each: each[0].update(name="Z")) == BY_HAND.replace('"A"', '"Z"')
    assert edited_by(lambda each: each[0].update(x=[1])) == BY_HAND.replace('b" }', 'b", "x": [1] }')
    assert edited_by(lambda each: each[1].update(x=[1])) == BY_HAND.replace(
        "[ ]\n", '[ ],\n        "x": [\n          1\n        ]\n'
    )


def test_removing_an_item_leaves_the_text_of_the_others():
    lines = BY_HAND.splitlines(keepends=True)
    assert edited_by(lambda each: each.pop(0)) == "".join(lines[:4] + lines[6:])


COMMENTED = """// {"Heading"}
{
  // The "first"
  "a": "http://x/*y*/,]", // beside
  "b": /* inside */ [1, 2, /* more, */ ],
}
// End }
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_comments_and_trailing_commas_load_and_survive_an_edit(encoding):
    content = COMMENTED.encode(encoding)
    document = parse(content)
    assert document == {"a": "http://x/*y*/,]", "b": [1, 2]}
    assert rewrite(content, document) == content
    edited = rewrite(content, document | {"b": [1, 3], "c": True})
    assert edited.decode(encoding) == COMMENTED.replace("2,", "3,").replace("],\n", '],\n  "c": true,\n')


def test_a_string_may_span_lines_as_in_an_arm_template():
    assert parse(b'{"a": "one\n  two"}') == {"a": "one\n  two"}


def test_what_javascript_does_to_json_is_not_an_edit():
    content = b'{"b": 1.0, "2": 9007199254740993, "1": 1e3}'
    assert rewrite(content, {"1": 1000, "2": 9007199254740992, "b": 1}) == content


@pytest.mark.parametrize(("old", "new"), [("1", True), ("true", 1), ("0", None), ("[]", {}), ("1", 1.5)])
def test_a_change_of_type_is_an_edit(old, new):
    assert rewrite(f'{{"a": {old}}}'.encode(), {"a": new}) == json.dumps({"a": new}).encode()


@pytest.mark.parametrize("value", [float("nan"), 2**70, "\ud800"], ids=ascii)
def test_what_could_not_be_read_back_is_not_written(value):
    with pytest.raises(DocumentError):
        rewrite(b'{"a": 1}', {"a": value})
    with pytest.raises(DocumentError):
        Style().dump({"a": value})


def random_value(rng, depth):
    match rng.randrange(4) if depth else 0:
        case 0:
            return rng.choice([None, True, 7, -2.5, "", "a", 'x,: "]}', "é\n"])
        case 1:
            return [random_value(rng, depth - 1) for _ in range(rng.randrange(4))]
    keys = rng.sample(["name", "a", "1", ":", ""], rng.randrange(4))
    return {key: random_value(rng, depth - 1) for key in keys}


def test_any_edit_reads_back_as_the_edited_document():
    rng = random.Random(1)
    for _ in range(3000):
        old, new = ({"a": random_value(rng, 4), "b": random_value(rng, 3)} for _ in range(2))
        content = json.dumps(old, indent=rng.choice([None, 0, 2, "\t"])).encode()
        content = content.replace(b"\n", rng.choice([b"\n", b' // "a", ]\n', b"/* } */\n"]))
        assert json.dumps(parse(rewrite(content, new)), sort_keys=True) == json.dumps(new, sort_keys=True)
