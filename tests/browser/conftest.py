import pytest

from tests.browser.driver import LAPTOP, User, chromium, serving


@pytest.fixture(scope="session")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def url():
    with serving() as server:
        yield server.url


@pytest.fixture
def visitor(browser):
    """Makes users. None may meet a script error, a traceback or another host."""
    users = []

    def visitor(device=LAPTOP, **options):
        users.append(User(browser.new_context(**device, **options).new_page()))
        return users[-1]

    yield visitor
    for user in users:
        shown = user.page.get_by_test_id("stException").count()
        user.page.context.close()
        assert (user.errors, shown) == ([], 0)
        assert all("//127.0.0.1:" in url for url in user.requests if url.startswith("http"))


@pytest.fixture
def user(visitor, url):
    return visitor().open(url)


@pytest.fixture
def blank(user):
    return user.choose("Scene", "Blank canvas").settle()


@pytest.fixture
def classic(user):
    return user.choose("Scene", "classic").settle()
