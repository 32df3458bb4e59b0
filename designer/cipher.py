"""Encrypting what the database holds and no reader of it may see."""

import os
import zlib

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from django.conf import settings

from runtime.access.secret_store import derived_key
from runtime.documents.text import DocumentError

_NONCE_SIZE = 12


class Cipher:
    def __init__(self, purpose: str) -> None:
        self._cipher = AESGCM(derived_key(settings.STATE, purpose))

    def encrypt(self, content: bytes) -> bytes:
        nonce = os.urandom(_NONCE_SIZE)
        return nonce + self._cipher.encrypt(nonce, zlib.compress(content), None)

    def decrypt(self, sealed: bytes | memoryview, subject: str) -> bytes:
        try:
            return zlib.decompress(self._cipher.decrypt(sealed[:_NONCE_SIZE], sealed[_NONCE_SIZE:], None))
        except InvalidTag:
            raise DocumentError(
                f"{subject} was stored under another key. Put PIPEYARD_KEY back as it was then."
            ) from None
