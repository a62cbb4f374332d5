import threading
import time

from PySide6.QtCore import QObject

from mapgui.progress import checkpoint
from mapgui.ui.worker import Worker


def test_a_frame_that_turns_out_slow_leaves_the_windows_thread(application):
    owner, release, answers = QObject(), threading.Event(), []
    worker = Worker(owner)

    def slow():
        while not release.is_set():
            checkpoint()
            time.sleep(0.001)
        return threading.current_thread()

    worker.submit(threading.current_thread, answers.append, answers.append, 5)
    worker.submit(threading.current_thread, answers.append, answers.append, 5, like_last=True)
    worker.submit(slow, answers.append, answers.append, 0.01, like_last=True)
    assert worker.busy
    release.set()
    worker.finish()
    worker.close()
    assert [each is threading.main_thread() for each in answers] == [False, True, False]
