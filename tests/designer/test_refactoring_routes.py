import pytest

from tests.builders import pipeline, wait, write_factory
from tests.runtime.documents.files import files_in

pytestmark = pytest.mark.django_db


@pytest.fixture
def post(api, factory):
    write_factory(
        factory,
        pipeline("Orders", [wait("A"), wait("B"), wait("C", after=["A", "B"]), wait("D", after=["C"])]),
    )
    return lambda route, **sent: api.post(f"/api/{route}/", sent, content_type="application/json")


@pytest.mark.parametrize(
    ("route", "sent", "focus"),
    [
        ("wrap", {"container": "Until", "name": "Again"}, "Again"),
        ("extract", {"name": "Part"}, "Run Part"),
        ("run-when-any", {"anyOf": {"A": ["Succeeded"], "B": ["Failed"]}}, "C"),
        ("run-only-if", {"condition": "@true"}, "C"),
    ],
)
def test_a_preview_writes_nothing_and_the_inverse_puts_back_every_byte(post, factory, route, sent, focus):
    before = files_in(factory)
    sent |= {"pipeline": "Orders", "activities": ["C"], "positions": {"C": {"x": 0.5, "y": 9}}}
    preview = post(f"refactor/{route}", **sent, preview=True).json()
    assert files_in(factory) == before
    reply = post(f"refactor/{route}", **sent).json()
    assert (reply["focus"], reply["notes"], preview["refusal"]) == (focus, preview["notes"], None)
    assert files_in(factory) != before
    assert post("changes", changes=reply["inverse"]).status_code == 200
    assert files_in(factory) == before


def test_a_refusal_is_a_400_and_a_previews_answer(post, factory):
    before = files_in(factory)
    sent = {"pipeline": "Orders", "activities": ["A", "D"], "name": "Part"}
    reply = post("refactor/extract", **sent)
    assert reply.status_code == 400
    assert '"C"' in reply.json()["detail"]
    assert post("refactor/extract", **sent, preview=True).json()["refusal"] == reply.json()["detail"]
    assert post("refactor/extract", **sent | {"pipeline": "Gone"}).status_code == 404
    assert post("refactor/extract", **sent, new={"activities": [wait("E")]}, into=["x", 3]).status_code == 400
    assert files_in(factory) == before
