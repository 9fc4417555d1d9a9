import locale

import pytest


@pytest.fixture(autouse=True)
def _keep_the_locale():
    """SimpleITK changes it when it reads or writes a VTK file."""
    before = locale.setlocale(locale.LC_ALL)
    yield
    locale.setlocale(locale.LC_ALL, before)
