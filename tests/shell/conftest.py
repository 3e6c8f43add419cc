import pytest

from tests.support.pushing import Pushing


@pytest.fixture
def pushing(project):
    return Pushing(project)
