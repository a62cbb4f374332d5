import numpy as np
from driving import case, control, layout_faults, settle, show
from PySide6.QtWidgets import QComboBox, QPushButton
from scipy import stats

from mapgui.compute.digest import as_text
from mapgui.model.table import Table


def rows(view):
    return [[cell.text for cell in row] for row in view.page.sheet.rows]


def choose(window, name, text):
    control(window.page.stage.view, QComboBox, name).setCurrentText(text)
    settle(window)


def test_the_table_ranks_the_groups(window):
    view = show(window, "groups-three-arms")
    assert [(row[0], *row[3:]) for row in rows(view)[1:]] == [
        ("B", "0.893", "0.000459"),
        ("A", "0.0654", "0.0139"),
        ("C", "0.0412", "0.017"),
    ]
    assert not layout_faults(view)


def test_the_table_follows_the_chosen_interval(window):
    table = Table({"arm": ["A", "B"], "k": [0, 5], "n": [10, 10]})
    view, none_of_ten = show(window, case("groups-three-arms").but(data=table)), stats.beta(0.5, 10.5)
    assert [row[2] for row in rows(view)[::2]] == ["95% highest density", f"0 to {none_of_ten.ppf(0.95):.3g}"]
    window.page.controller.look_at(interval="central")
    settle(window)
    assert rows(view)[0][2] == "95% central interval"
    assert rows(view)[2][2].endswith(f" to {none_of_ten.ppf(0.975):.3g}")


def test_any_two_are_compared(window):
    view = show(window, "groups-goals")
    control(view, QPushButton, "Compare two").click()
    settle(window)
    choose(window, "This group", "home")
    higher, _, ratio = view.page.cards.cards
    assert (higher.title, higher.value) == ("P(home is higher)", "0.761")
    assert ratio.value == f"{stats.betaprime(5.4, 3.4).median():.3g}"
    assert not layout_faults(view)
    assert "rate in home against away" in as_text(window.page.controller.report)
    window.page.controller.undo_stack.undo()
    settle(window)
    assert view.page.cards.cards[0].value == "0.239"


def test_numbered_groups_do_not_read_as_values(window):
    view = show(window, case("groups-goals").but(data=Table({"team": [1, 2], "goals": [4, 2]})))
    assert "rate is group 1, with probability 0.761" in view.page.sentence.text


def test_fifty_groups_are_paged(window):
    table = Table({"arm": [f"<b>{index}" for index in range(50)], "k": np.arange(50) * 20, "n": [1000] * 50})
    view = show(window, case("groups-three-arms").but(data=table))
    assert rows(view)[1][0] == "<b>49"
    choose(window, "Groups in the table", "Places 49 to 50")
    assert [(row[0], row[3]) for row in rows(view)[1:]] == [("<b>1", "under 1e-7"), ("<b>0", "under 1e-7")]
    assert not layout_faults(view)


def test_other_views_show_one_group_and_never_the_pool(window):
    view = show(window, "groups-goals", "posterior")
    window.page.controller.look_at(group="away")
    settle(window)
    assert "Mean 1.70000" in view.plot.accessibleDescription()


def test_without_rows_there_are_no_groups(window):
    show(window, case("groups-goals").without_data())
    assert "no groups yet" in window.page.stage.reason.text()
