from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("designer", "0003_debugging")]

    operations = [
        migrations.AddField(model_name="run", name="part", field=models.CharField(max_length=8, null=True)),
        migrations.AddField(model_name="run", name="part_activity", field=models.TextField(null=True)),
    ]
