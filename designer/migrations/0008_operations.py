from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("designer", "0007_recovery"),
    ]

    operations = [
        migrations.CreateModel(
            name="Alert",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("channel", models.CharField(max_length=16)),
                ("run_id", models.CharField(max_length=36)),
                ("notice", models.JSONField()),
                ("created", models.BigIntegerField()),
                ("due", models.BigIntegerField()),
                ("tries", models.IntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="FiringTally",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "type", "outcome", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("type", models.CharField(max_length=64)),
                ("outcome", models.CharField(max_length=16)),
                ("count", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="RunTally",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "mode",
                        "status",
                        "bucket",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("mode", models.CharField(max_length=16)),
                ("status", models.CharField(max_length=16)),
                ("bucket", models.IntegerField()),
                ("count", models.BigIntegerField(default=0)),
                ("seconds", models.FloatField(default=0)),
            ],
        ),
        migrations.AddField(
            model_name="run",
            name="expired",
            field=models.BooleanField(db_default=False),
        ),
        migrations.AddField(
            model_name="run",
            name="reported",
            field=models.BigIntegerField(db_index=True, null=True),
        ),
        migrations.AddIndex(model_name="run", index=models.Index(fields=["drawing"], name="run_by_drawing")),
        migrations.AddIndex(
            model_name="attempt",
            index=models.Index(
                condition=models.Q(("blobs__isnull", False)), fields=["run", "blobs"], name="attempt_blobs"
            ),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["pipeline_name", "status", "start"], name="run_by_pipeline_status"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["parent_id", "start"], name="run_by_parent"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["parent_id", "status", "start"], name="run_by_parent_status"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["parent_id", "pipeline_name", "start"], name="run_by_parent_pipeline"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(
                condition=models.Q(("message__gt", "")), fields=["start", "message"], name="run_messages"
            ),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(condition=models.Q(("expired", True)), fields=["id"], name="run_expired"),
        ),
        migrations.AddIndex(
            model_name="alert",
            index=models.Index(fields=["channel", "due"], name="alert_by_due"),
        ),
        # Runs that ended before there were alerts raise none now.
        migrations.RunSQL('UPDATE designer_run SET reported = "end"', migrations.RunSQL.noop),
    ]
