"""What recovery needs of a published run, and the history must not show."""

from collections.abc import Collection
from functools import cache

from designer.cipher import Cipher
from designer.runs.models import Kept


def seal(content: bytes) -> bytes:
    return _cipher().encrypt(content)


def unseal(sealed: bytes | memoryview) -> bytes:
    return _cipher().decrypt(sealed, "What the run needs")


def erase(run_ids: Collection[str]) -> None:
    Kept.objects.filter(run_id__in=run_ids).delete()


@cache
def _cipher() -> Cipher:
    return Cipher("recovery")
