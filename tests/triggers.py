"""Triggers, written in ADF's own JSON."""

from datetime import UTC, datetime

CREATED, DELETED = "Microsoft.Storage.BlobCreated", "Microsoft.Storage.BlobDeleted"


def target(pipeline, **parameters):
    reference = {"referenceName": pipeline, "type": "PipelineReference"}
    return {"pipelineReference": reference, "parameters": parameters}


def trigger(name, type, settings, **beside):
    return {
        "name": name,
        "properties": {"type": type, "runtimeState": "Started", "typeProperties": settings, **beside},
    }


def schedule(name, *targets, **recurrence):
    usual = {"frequency": "Minute", "interval": 1, "startTime": "2024-01-01T00:00:00Z"}
    return trigger(name, "ScheduleTrigger", {"recurrence": usual | recurrence}, pipelines=list(targets))


def tumbling(name, pipeline=None, **settings):
    usual = {"frequency": "Hour", "interval": 1, "startTime": "2024-01-01T00:00:00Z", "maxConcurrency": 1}
    return trigger(name, "TumblingWindowTrigger", usual | settings, pipeline=pipeline)


def on_windows_of(name, **fields):
    reference = {"referenceName": name, "type": "TriggerReference"}
    return {"type": "TumblingWindowTriggerDependencyReference", "referenceTrigger": reference, **fields}


def on_itself(offset, **fields):
    return {"type": "SelfDependencyTumblingWindowTriggerReference", "offset": offset, **fields}


def storage(name, *targets, **settings):
    usual = {"scope": "Lake", "events": [CREATED], "blobPathBeginsWith": "/in/blobs/"}
    return trigger(name, "BlobEventsTrigger", usual | settings, pipelines=list(targets))


def custom(name, *targets, **settings):
    usual = {"scope": "/providers/Microsoft.EventGrid/topics/orders", "events": ["Placed"]}
    return trigger(name, "CustomEventsTrigger", usual | settings, pipelines=list(targets))


def moment(text):
    """Nanoseconds since the epoch, of a time in UTC."""
    return int(datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp()) * 10**9


def written(nanoseconds):
    return datetime.fromtimestamp(nanoseconds // 10**9, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
