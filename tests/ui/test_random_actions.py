from random_actions import RandomUser


def test_random_actions_raise_nothing_and_undo_whole(window, monkeypatch):
    monkeypatch.setattr("mapgui.ui.controller._PATIENCE", 0.012)
    user = RandomUser(window, seed=1)
    for _ in range(250):
        user.act()
    assert any(page.controller.undo_stack.count() for page in window.pages)
    for page in window.pages:
        user.check_undo(page)
