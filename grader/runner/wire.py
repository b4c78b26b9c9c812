"""What the grader and a student's process say to each other.

To the process go marshalled orders, each after its length: first a `LoadOrder`, then any number of lists of
`TrialOrder`. Back come lines of JSON, `[number, last, body]`, numbered from 0; `last` says that the process ends after
this one.

    (start)     ->  a greeting
    LoadOrder   ->  the outline; an observation of the setup, each unit not skipped and each home; the names found
    TrialOrder  ->  if `fresh` and no candidate, an observation of loading; then one per step, up to the first stop

A plain trial that reports one of `HANGS` without `last` drops the rest of its list, and the next trial must be `fresh`.
A process that a signal ends writes its stack instead, in the words of `faulthandler`.
"""

from json.encoder import encode_basestring_ascii as quote
from marshal import dumps as marshalled
from marshal import loads
from os import read, write
from typing import Any, NamedTuple

FILENAME = "<student>"
"""What the student's file is called in code objects and stacks."""

PARSE_SECONDS = 10.0
IMPORT_SECONDS = 10.0
SLEEP_FACTOR = 1.5
"""A step may sleep or wait for so many times its limit."""
MAX_OUTPUT = 1 << 20
OUTPUT_START = 2048
MAX_MESSAGE = 2000
MAX_FRAMES = 20
MAX_FILE = 8 << 20
MAX_FOLDER = 32 << 20
MAX_FILES = 1000
MAX_THREADS = 64
HANGS = ("time-limit", "output-limit")
"""The stops that an endless loop comes to."""
OUT_OF_MEMORY = 77
"""The exit code of a process that had no memory left to say so."""

# A unit is a stretch of the top level that runs as one. The lower its rank, the less can go wrong in it.
INERT, IMPORT, DEFINITION, OTHER = range(4)

BOUNDARIES = ("tests", "calls", "definitions", "end")
"""Where a student's own tests may begin, the likeliest first. `boundary` explains them."""

Fields = dict[str, Any]
"""A message body, with the fields of the grader's type for it."""


class LoadOrder(NamedTuple):
    """A `model.trial.Program`, which explains the fields, and what earlier processes have shown about it."""

    source: str
    name: str
    modules: dict[str, str]
    setup: str
    names: dict[str, tuple[str, ...]]
    homes: dict[str, str]
    needs: tuple[str, ...] | None
    boundary: str
    files: dict[str, bytes]
    seconds: float
    memory_mb: int
    load: bool
    notebook: bool
    libraries: tuple[str, ...]
    rules: tuple[str | None, tuple[str, ...], tuple[str, ...]] | None
    faults: list[Fields]
    """Of a file that could not even be parsed, and is therefore not sent again."""
    skip: set[int]
    """The units that are not to run, by their number."""


class TrialOrder(NamedTuple):
    """A `model.trial.Trial`, which explains the fields."""

    steps: list[Any]
    """Each is source, marshalled code, or the tuple of a program's arguments."""
    stdin: str | None
    files: dict[str, bytes]
    collect: tuple[str, ...]
    watch: str | None
    keep_output: bool
    trace: bool
    fresh: bool
    mentions_random: bool
    mentions_builtins: bool
    room: int = 0
    contents: tuple[str, ...] = ()
    candidate: tuple[str, int, bool] | None = None
    notices_time: bool = False


def homes_to_load(homes: dict[str, str]) -> list[str]:
    return sorted({home for name, home in homes.items() if name})


def unit_seconds(rank: int, seconds: float) -> float:
    return max(seconds, IMPORT_SECONDS if rank == IMPORT else 1.0)


def module_filename(name: str) -> str:
    """What another file than the student's main one is called in code objects."""
    return f"<{name}.py>"


def dumps(data: Any) -> str:
    """JSON in which all text is valid Unicode. Not by `json.dumps`, which a student can replace."""
    kind = type(data)
    if kind is str:
        return quote(data if data.isascii() else data.encode("utf-8", "backslashreplace").decode())
    if kind is dict:
        return "{" + ",".join([f"{dumps(str(key))}:{dumps(value)}" for key, value in data.items()]) + "}"
    if kind is list or kind is tuple:
        return "[" + ",".join([dumps(item) for item in data]) + "]"
    return "null" if data is None else repr(data).lower()


def framed(order: Any) -> bytes:
    """As `Channel.receive` reads it, in whichever Python that is."""
    data = marshalled(order, 4)
    return len(data).to_bytes(4, "big") + data


class Channel:
    def __init__(self, incoming: int, outgoing: int) -> None:
        self._incoming = incoming
        self._outgoing = outgoing
        self._sent = 0

    def receive(self) -> Any:
        """The next order, or None when the grader has hung up."""
        size = int.from_bytes(self._read(4), "big")
        return loads(self._read(size)) if size else None

    def _read(self, size: int) -> bytes:
        pieces = []
        while size and (piece := read(self._incoming, size)):
            pieces.append(piece)
            size -= len(piece)
        return b"".join(pieces)

    def send(self, body: Fields, last: bool = False) -> None:
        # By far the most replies hold only a value, which is ASCII.
        value = body.get("value") if len(body) == 1 else None
        text = f'{{"value":{quote(value)}}}' if type(value) is str and value.isascii() else dumps(body)
        line = f"[{self._sent},{'true' if last else 'false'},{text}]\n".encode()
        self._sent += 1
        while line:
            line = line[write(self._outgoing, line) :]
