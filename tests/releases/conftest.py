import pytest

from tests.releases.releasing import make_course


@pytest.fixture
def course(tmp_path):
    return make_course(tmp_path / "instructor")
