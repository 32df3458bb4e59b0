import pytest

from runtime.documents.resources import Resource
from runtime.triggers.declarations import definition_of


@pytest.fixture
def read():
    return lambda document: definition_of(Resource("trigger", "", b"", document)).trigger
