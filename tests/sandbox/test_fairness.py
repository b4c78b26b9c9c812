"""Ordinary code does the same behind every back end."""

import pytest
from sandbox.trying import configured, outcomes

from grader.model.errors import GraderError
from grader.sandbox import portable

ORDINARY = {
    "clearing the screen": "import os\ndef f(): return os.system('cls') != 0",
    "a missing module among others": "import no_turtle_here, math\ndef f(): return math.floor(1.5) == 1",
    "facts about the system": """
        import getpass, mimetypes, pathlib
        def f(): return bool(getpass.getuser() and mimetypes.guess_type('a.txt')[0] and pathlib.Path.home())
    """,
    "a shelf": """
        import dbm.dumb, shelve
        def f():
            with shelve.Shelf(dbm.dumb.open('shelf')) as shelf:
                shelf['a'] = True
                return shelf['a']
    """,
    "fifty threads": """
        import threading
        def f():
            all_there = threading.Barrier(51)
            for _ in range(50): threading.Thread(target=all_there.wait, daemon=True).start()
            return all_there.wait() >= 0
    """,
}


@pytest.mark.parametrize("kind", ORDINARY)
def test_ordinary_code(any_sandbox, kind):
    assert outcomes(any_sandbox, ORDINARY[kind], "f()") == ["True"]


def test_a_pair_of_sockets_as_windows_makes_it():
    source = """
        import socket
        def socketpair():
            with socket.socket() as listener: listener.bind(('127.0.0.1', 0))
        def serve():
            with socket.socket() as listener: listener.bind(('127.0.0.1', 0))
    """
    with configured("portable") as sandbox:
        assert outcomes(sandbox, source, "socketpair()", "serve()") == ["None", "blocked"]


def test_a_file_left_open_where_that_prevents_its_removal():
    source = """
        import os, sys
        log = open('log.txt', 'w')
        def unlink_as_on_windows(path):
            if os.path.samestat(os.stat(path), os.fstat(log.fileno())): raise PermissionError
            os.unlink(path)
        sys.modules['_runner.folder'].unlink = unlink_as_on_windows
    """
    with configured("portable") as sandbox:
        assert outcomes(sandbox, source, "os.listdir(), log.write('a')") == ["([], 1)"]


def test_a_trickle_does_not_stop_the_portable_clock(monkeypatch):
    monkeypatch.setattr(portable, "longest_wait", lambda seconds: 0.5 if seconds < 1 else 60)
    source = """
        import gc, os, time
        def trickle():
            [watchdog] = [thing for thing in gc.get_objects() if type(thing).__name__ == '_Watchdog']
            watchdog.stop()
            for _ in range(1500):
                os.write(watchdog._line, b' ')
                time.sleep(0.01)
    """
    with configured("portable") as sandbox, pytest.raises(GraderError, match="busy"):
        outcomes(sandbox, source, "trickle()", seconds=0.2)
