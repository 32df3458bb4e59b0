"""The product's settings, kept away from the developer's own data."""

import atexit
import os
import tempfile
from pathlib import Path

_home = tempfile.TemporaryDirectory(prefix="pipeyard-tests-")
atexit.register(_home.cleanup)
for _name in [name for name in os.environ if name.startswith("PIPEYARD_")]:
    del os.environ[_name]
os.environ.update(PIPEYARD_STATE_DIR=_home.name, PIPEYARD_TOKEN="test-token")

from designer.settings import *  # noqa: E402, F403

FACTORY = Path(_home.name)
PASSWORD_HASHERS = [
    "django.contrib.auth.hashers.MD5PasswordHasher"
]  # Servers that tests start use the real one.
