from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("designer", "0006_people")]

    operations = [
        migrations.CreateModel(
            name="Kept",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "run_id", "number", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("run", models.ForeignKey(db_index=False, on_delete=models.CASCADE, to="designer.run")),
                ("number", models.IntegerField()),
                ("content", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Owner",
            fields=[
                ("id", models.CharField(max_length=32, primary_key=True, serialize=False)),
                ("heartbeat", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.RemoveField("run", "heartbeat"),
        migrations.AddField("run", "ancestors", models.TextField(db_default="")),
        migrations.AddField("run", "concurrency", models.IntegerField(null=True)),
        migrations.AddField("run", "version", models.IntegerField(null=True)),
        migrations.AddIndex(
            "run",
            models.Index(
                condition=models.Q(status="Queued"),
                fields=["status", "concurrency", "pipeline_name", "start"],
                name="run_queued",
            ),
        ),
    ]
