import itertools
import random
import uuid

import pytest

from designer.runs import listing
from tests.stored_runs import stored_run


def matches(run, pipeline, status, topLevel, text):  # noqa: N803
    has_id = len(text) >= 4 and any(each.startswith(text.lower()) for each in (run.id, run.group_id))
    return (
        pipeline in ("", run.pipeline_name)
        and status in (None, run.status)
        and not (topLevel and run.parent_id)
        and (has_id or text.lower() in f"{run.pipeline_name}\n{run.message}".lower())
    )


@pytest.mark.django_db
def test_every_filter_pages_through_exactly_its_runs_even_those_of_one_instant(factory, monkeypatch):
    monkeypatch.setattr(listing, "PAGE_SIZE", 7)
    chance = random.Random(1)
    ids = [str(uuid.UUID(int=chance.getrandbits(128))) for _ in range(60)]
    runs = [
        stored_run(
            run_id,
            chance.randrange(1, 25),
            group_id=chance.choice([run_id, run_id, ids[0]]),
            pipeline_name=chance.choice(["Load", "Unload", "Check"]),
            status=chance.choice(["Succeeded", "Failed"]),
            message=chance.choice(["", "Cannot load", "100% full"]),
            parent_id=chance.choice([None, ids[1]]),
        )
        for run_id in ids
    ]
    choices = {
        "pipeline": ["", "Load"],
        "status": [None, "Failed"],
        "topLevel": [False, True],
        "text": ["", "LOAD", "%", ids[0][:4].upper(), ids[5]],
    }
    for values in itertools.product(*choices.values()):
        wanted, found, cursor = dict(zip(choices, values, strict=True)), [], 0
        while cursor is not None:
            page, cursor = listing.runs(listing.RunFilter(**wanted, cursor=cursor))
            found += page
        assert sorted(run["runId"] for run in found) == sorted(
            run.id for run in runs if matches(run, **wanted)
        )
        assert found == sorted(found, key=lambda run: run["runStart"], reverse=True)
