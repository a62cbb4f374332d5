import importlib.util

import pytest


@pytest.fixture
def script(pytestconfig):
    """Loads one of packaging's scripts, which belong to no package."""

    def load(name):
        spec = importlib.util.spec_from_file_location(name, pytestconfig.rootpath / f"packaging/{name}.py")
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module

    return load
