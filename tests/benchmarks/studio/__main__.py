"""`python -m tests.benchmarks.studio [MODULE ...]`"""

import importlib
import pkgutil
import sys

from tests.benchmarks import studio

found = [each.name for each in pkgutil.iter_modules(studio.__path__) if not each.name.startswith("_")]
for name in sys.argv[1:] or found:
    for figure in importlib.import_module(f"{studio.__name__}.{name}").measure():
        print(f"{figure.what:<72}{figure.value:>9.1f} {figure.unit:<4} target {figure.target}", flush=True)
