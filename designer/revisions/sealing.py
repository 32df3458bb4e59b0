"""Files as the database holds them: compressed, encrypted, and named by a hash that only the key's holder can make."""

import hmac
from collections.abc import Iterable

from django.conf import settings

from designer.cipher import Cipher
from designer.revisions.models import Revision, SealedFile
from runtime.access.secret_store import derived_key


class Seal:
    def __init__(self) -> None:
        self._cipher = Cipher("revisions")
        self._hash_key = derived_key(settings.STATE, "revision hashes")

    def hash(self, content: bytes) -> str:
        """A plain hash would let a reader of the database try out guesses at a password."""
        return hmac.new(self._hash_key, content, "sha256").hexdigest()

    def store(self, content: bytes) -> str:
        file = SealedFile(self.hash(content), self._cipher.encrypt(content))
        SealedFile.objects.bulk_create([file], ignore_conflicts=True)
        return file.hash

    def open(self, file: SealedFile) -> bytes:
        return self._cipher.decrypt(file.content, "This version")


def discard_unused(hashes: Iterable[str | None]) -> None:
    for each in set(hashes) - {None}:
        if not (Revision.objects.filter(content=each) | Revision.objects.filter(layout=each)).exists():
            SealedFile.objects.filter(hash=each, publications=None).delete()
