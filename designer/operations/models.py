"""Times are nanoseconds since the epoch."""

from django.db import models


class Alert(models.Model):
    """One that is yet to be delivered."""

    channel = models.CharField(max_length=16)
    run_id = models.CharField(max_length=36)
    notice = models.JSONField()
    created = models.BigIntegerField()
    due = models.BigIntegerField()
    tries = models.IntegerField(default=0)

    class Meta:
        indexes = [models.Index(fields=["channel", "due"], name="alert_by_due")]


class RunTally(models.Model):
    """How many runs have ended so. It outlasts the runs themselves."""

    pk = models.CompositePrimaryKey("mode", "status", "bucket")
    mode = models.CharField(max_length=16)
    status = models.CharField(max_length=16)
    bucket = models.IntegerField()
    """An index into `tallies.BUCKETS`, or one past its end."""
    count = models.BigIntegerField(default=0)
    seconds = models.FloatField(default=0)


class FiringTally(models.Model):
    pk = models.CompositePrimaryKey("type", "outcome")
    type = models.CharField(max_length=64)
    outcome = models.CharField(max_length=16)
    count = models.BigIntegerField(default=0)
