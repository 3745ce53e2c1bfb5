from tests.releases.conftest import course  # noqa: F401
