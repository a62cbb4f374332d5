import tomllib
from itertools import chain

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def read_pins(root, group):
    pins = map(Requirement, (root / f"packaging/pins/{group}.txt").read_text().splitlines())
    return {pin.name: str(pin.specifier).removeprefix("==") for pin in pins}


def test_the_pins_satisfy_the_project(pytestconfig):
    root = pytestconfig.rootpath
    project = tomllib.loads((root / "pyproject.toml").read_text())
    groups, app, dev = project["dependency-groups"], read_pins(root, "app"), read_pins(root, "dev")
    for pins, wanted in (
        (app, chain(project["project"]["dependencies"], groups["install"])),
        (dev, groups["dev"]),
    ):
        for requirement in map(Requirement, wanted):
            assert pins[canonicalize_name(requirement.name)] in requirement.specifier
    assert all(app[name] == dev[name] for name in app.keys() & dev.keys())
    assert not app.keys() & set(groups["dev"])


def test_the_about_box_has_the_projects_own_licence(pytestconfig):
    root = pytestconfig.rootpath
    assert (root / "resources/licences/mapgui.txt").read_text() == (root / "LICENSE").read_text()
