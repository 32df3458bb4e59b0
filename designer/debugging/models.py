from django.db import models


class Pin(models.Model):
    """How an activity ends in the debug runs that ask for pins. Names are in lower case."""

    pk = models.CompositePrimaryKey("pipeline", "activity")
    pipeline = models.TextField()
    activity = models.TextField()
    output = models.BinaryField()
    message = models.TextField(null=True)
    """With one, the activity fails."""
    error_code = models.TextField()
