from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("designer", "0004_part"),
    ]

    operations = [
        migrations.CreateModel(
            name="Publication",
            fields=[
                ("number", models.IntegerField(primary_key=True, serialize=False)),
                ("created", models.BigIntegerField()),
                ("by", models.TextField()),
                ("note", models.TextField()),
                ("restores", models.IntegerField(null=True)),
                ("manifest", models.JSONField()),
                ("added", models.ManyToManyField(related_name="publications", to="designer.sealedfile")),
            ],
        ),
    ]
