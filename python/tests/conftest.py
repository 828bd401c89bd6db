import libraries
import pytest
from hypothesis import HealthCheck, Phase, settings


def pytest_addoption(parser):
    parser.addoption("--libraries", default="scipy", help=f"some of {','.join(libraries.ALL)}")
    parser.addoption("--examples", type=int, default=100, help="for each property")
    parser.addoption("--shrink", action="store_true", help="look for the smallest example that fails")


def pytest_configure(config):
    config.addinivalue_line("markers", "only(*libraries): those whose names start so")
    settings.register_profile(
        "seeded",
        max_examples=config.getoption("examples"),
        derandomize=True,
        phases=[Phase.generate, Phase.shrink] if config.getoption("shrink") else [Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    settings.load_profile("seeded")


def pytest_generate_tests(metafunc):
    if "lib" in metafunc.fixturenames:
        only = metafunc.definition.get_closest_marker("only")
        names = metafunc.config.getoption("libraries").split(",")
        metafunc.parametrize("lib", [name for name in names if not only or name.startswith(only.args)], indirect=True)


@pytest.fixture
def lib(request):
    library = libraries.ALL[request.param]()
    with library.current():
        yield library
