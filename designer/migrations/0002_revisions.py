import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("designer", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="SealedFile",
            fields=[
                ("hash", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("content", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("lineage", models.UUIDField(db_index=True)),
                ("kind", models.CharField(max_length=32)),
                ("key", models.TextField()),
                ("name", models.TextField()),
                ("file", models.TextField()),
                ("event", models.CharField(max_length=16)),
                ("started", models.BigIntegerField()),
                ("saved", models.BigIntegerField()),
                (
                    "content",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="designer.sealedfile",
                    ),
                ),
                (
                    "layout",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="designer.sealedfile",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["kind", "key"], name="revision_by_name"),
                    models.Index(
                        condition=models.Q(("event", "deleted")), fields=["saved"], name="revision_deletions"
                    ),
                ],
            },
        ),
    ]
