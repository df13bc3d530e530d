import pytest

from tests.browser.support import Screen
from workspace.home import Home


@pytest.fixture
def opened(browser, site):
    """Opens a dataset for a new annotator. Our script must throw nothing while the test runs."""
    screens = []

    def open_screen(name, login=None, site=site, **options):
        screens.append(Screen(browser, site, name, login, **options))
        return screens[-1]

    yield open_screen
    for screen in screens:
        screen.context.close()
    assert [error for screen in screens for error in screen.errors] == []


@pytest.fixture
def owner(site):
    return "owner", Home().credentials.password
