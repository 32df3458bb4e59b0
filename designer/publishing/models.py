from django.db import models

from designer.revisions.models import SealedFile


class Publication(models.Model):
    """It never changes. The one with the highest number is in force."""

    number = models.IntegerField(primary_key=True)
    created = models.BigIntegerField()
    by = models.TextField()
    note = models.TextField()
    restores = models.IntegerField(null=True)
    """The number of the earlier one that it is a copy of."""
    manifest = models.JSONField()
    """Each file's path, and the hash of its sealed content."""
    added = models.ManyToManyField(SealedFile, related_name="publications")
    """The contents that the one before it did not have. This keeps them from being discarded."""
