from tests.platforms.conftest import course  # noqa: F401
