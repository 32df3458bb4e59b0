"""The tables of saved revisions. Times are nanoseconds since the epoch."""

from typing import Literal

from django.db import models

Event = Literal["found", "created", "edited", "renamed", "restored", "deleted"]
"""What is "found" was on disk before an edit, or was left by another program."""


class SealedFile(models.Model):
    """A file's bytes, stored once. They are encrypted, since a file may hold a password."""

    hash = models.CharField(primary_key=True, max_length=64)
    content = models.BinaryField()


class Revision(models.Model):
    lineage = models.UUIDField(db_index=True)
    """Shared by the revisions of one resource, whatever its names."""
    kind = models.CharField(max_length=32)
    key = models.TextField()
    """The resource's latest name, in lower case."""
    name = models.TextField()
    """Its name at the time."""
    file = models.TextField()
    event = models.CharField(max_length=16)
    started = models.BigIntegerField()
    saved = models.BigIntegerField()
    """Later than `started` when it stands for a burst of saves."""
    content = models.ForeignKey(SealedFile, models.DO_NOTHING, related_name="+")
    """For a deletion, what was deleted."""
    layout = models.ForeignKey(SealedFile, models.DO_NOTHING, related_name="+", null=True)

    class Meta:
        indexes = [
            models.Index(fields=["kind", "key"], name="revision_by_name"),
            models.Index(fields=["saved"], condition=models.Q(event="deleted"), name="revision_deletions"),
        ]
