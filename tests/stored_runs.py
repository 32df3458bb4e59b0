"""Rows of run history, for tests of what reads or deletes them."""

import json

from designer.runs.models import Blob, Run


def stored_run(run_id, start=1, drawing="drawing", **fields):
    usual = {
        "seq": 1,
        "group_id": run_id,
        "pipeline_name": "Main",
        "status": "Succeeded",
        "invoked_by": json.dumps({"name": "Manual", "pipelineName": None}).encode(),
        "parameters": b"{}",
        "variables": b"{}",
        "drawing": Blob.objects.get_or_create(hash=drawing)[0],
        **dict.fromkeys(("start", "updated", "end", "reported"), start),
    }
    return Run.objects.create(id=run_id, **usual | fields)
