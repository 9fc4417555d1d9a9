import locale

import pytest


@pytest.fixture(autouse=True)
def _keep_the_locale():
    """SimpleITK changes it whenever it looks for a file's format."""
    before = locale.setlocale(locale.LC_ALL)
    yield
    locale.setlocale(locale.LC_ALL, before)
