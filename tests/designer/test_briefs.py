import orjson
import pytest

from designer.runs.briefs import brief
from designer.runs.outline import Outline
from runtime.engine.records import ActivityRecord

OUTPUT = {"note": "Check this", "pipelineRunId": "child", "dataRead": 5, "rowsCopied": 2, "text": "x" * 5000}


def brief_of(type, **fields):
    record = ActivityRecord(
        "0" * 36, 1, "A", type, "", None, 1_500_000, output=orjson.dumps(OUTPUT), **fields
    )
    return brief(record.to_json("P"), {"runStart": "1970-01-01T00:00:00Z"}, Outline({}))


@pytest.mark.parametrize(
    ("type", "origin", "note", "child"),
    [
        ("Copy", None, "Check this", None),
        ("WebActivity", None, "", None),
        ("ExecutePipeline", None, "", "child"),
        ("ExecutePipeline", "pinned", "", None),
    ],
)
def test_only_an_activitys_own_output_makes_a_warning_or_a_link(type, origin, note, child):
    shown = brief_of(type, origin=origin)
    assert (shown["note"], shown["childRunId"]) == (note, child)


def test_a_brief_is_short_and_counts_only_what_stayed_moved():
    shown = brief_of("Copy", status="Succeeded", end=1_750_000)
    assert (shown["offsetInMs"], shown["durationInMs"]) == (1.5, 0.25)
    assert (shown["moved"], len(shown["result"])) == ({"rows": 2, "files": 0, "bytes": 5}, 201)
    assert brief_of("Copy", status="Cancelled")["moved"] is None
