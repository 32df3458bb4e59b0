"""Files as the database holds them: compressed, encrypted, and named by a hash that only the key's holder can make."""

import hmac
import os
import zlib
from collections.abc import Iterable

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from django.conf import settings

from designer.revisions.models import Revision, SealedFile
from runtime.access.secret_store import derived_key
from runtime.documents.text import DocumentError

_NONCE_SIZE = 12


class Seal:
    def __init__(self) -> None:
        self._cipher = AESGCM(derived_key(settings.STATE, "revisions"))
        self._hash_key = derived_key(settings.STATE, "revision hashes")

    def hash(self, content: bytes) -> str:
        """A plain hash would let a reader of the database try out guesses at a password."""
        return hmac.new(self._hash_key, content, "sha256").hexdigest()

    def store(self, content: bytes) -> str:
        nonce = os.urandom(_NONCE_SIZE)
        file = SealedFile(
            self.hash(content), nonce + self._cipher.encrypt(nonce, zlib.compress(content), None)
        )
        SealedFile.objects.bulk_create([file], ignore_conflicts=True)
        return file.hash

    def open(self, file: SealedFile) -> bytes:
        sealed = bytes(file.content)
        try:
            return zlib.decompress(self._cipher.decrypt(sealed[:_NONCE_SIZE], sealed[_NONCE_SIZE:], None))
        except InvalidTag:
            raise DocumentError(
                "This version was stored under another key. Put PIPEYARD_KEY back as it was then."
            ) from None


def discard_unused(hashes: Iterable[str | None]) -> None:
    for each in set(hashes) - {None}:
        if not (Revision.objects.filter(content=each) | Revision.objects.filter(layout=each)).exists():
            SealedFile.objects.filter(hash=each, publications=None).delete()
