import json

from django.apps.registry import Apps
from django.db import migrations, models


def link_runs(apps: Apps, editor: object) -> None:
    """Each stored run is its own group, and its `invokedBy` names the attempt that started it."""
    runs, attempts = (apps.get_model("designer", name).objects for name in ("Run", "Attempt"))
    runs.update(group_id=models.F("id"))
    for run_id, invoked_by in list(runs.values_list("id", "invoked_by")):
        invoker = json.loads(bytes(invoked_by))
        if parent := invoker["pipelineRunId"]:
            number = (int(invoker["id"][-8:], 16) - int(parent[-8:], 16)) % 2**32
            runs.filter(id=run_id).update(parent_id=parent)
            attempts.filter(run_id=parent, number=number).update(child_run_id=run_id)


class Migration(migrations.Migration):
    dependencies = [
        ("designer", "0002_revisions"),
    ]

    operations = [
        migrations.CreateModel(
            name="Pin",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "pipeline", "activity", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("pipeline", models.TextField()),
                ("activity", models.TextField()),
                ("output", models.BinaryField()),
                ("message", models.TextField(null=True)),
                ("error_code", models.TextField()),
            ],
        ),
        migrations.AddField(
            model_name="attempt",
            name="caused_by",
            field=models.IntegerField(null=True),
        ),
        migrations.AddField(
            model_name="attempt",
            name="child_run_id",
            field=models.CharField(max_length=36, null=True),
        ),
        migrations.AddField(
            model_name="attempt",
            name="draws",
            field=models.BinaryField(null=True),
        ),
        migrations.AddField(
            model_name="attempt",
            name="origin",
            field=models.CharField(max_length=8, null=True),
        ),
        migrations.AddField(
            model_name="run",
            name="decided_by",
            field=models.IntegerField(null=True),
        ),
        migrations.AddField(
            model_name="run",
            name="environment",
            field=models.TextField(null=True),
        ),
        migrations.AddField(
            model_name="run",
            name="group_id",
            field=models.CharField(default="", max_length=36),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="run",
            name="parent_id",
            field=models.CharField(max_length=36, null=True),
        ),
        migrations.AddField(
            model_name="run",
            name="paused",
            field=models.BooleanField(db_default=False),
        ),
        migrations.AddField(
            model_name="run",
            name="rerun_of",
            field=models.CharField(max_length=36, null=True),
        ),
        migrations.AddField(
            model_name="run",
            name="uses_pins",
            field=models.BooleanField(db_default=False),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["group_id", "start"], name="run_by_group"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["status", "start"], name="run_by_status"),
        ),
        migrations.RunPython(link_runs, migrations.RunPython.noop),
    ]
