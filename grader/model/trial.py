"""What goes into the sandbox. Nothing here holds an expected value."""

from grader.model.base import Data


class Limits(Data, frozen=True):
    seconds: float = 1.0
    """CPU seconds per step."""
    memory_mb: int = 256


class Rules(Data, frozen=True):
    part: str | None
    """The function or class whose code they are about. None for the program."""
    forbid: tuple[str, ...] = ()
    require: tuple[str, ...] = ()


class Program(Data, frozen=True):
    """A file to run, decoded and with `\\n` line ends."""

    source: str
    modules: dict[str, str] = {}
    """Helper modules that the file may import: source by module name. The standard library goes first."""
    setup: str = ""
    """The teacher's code that runs before the file, in its namespace."""
    names: dict[str, tuple[str, ...]] = {}
    """The names that steps call, each with its aliases. `Class.member` gives the aliases of a method or attribute."""
    files: dict[str, bytes] = {}
    """Files in the working folder at the start of every trial."""
    limits: Limits = Limits()
    """The memory of the process, and the time of a top-level statement."""
    load: bool = True
    """Run the top level once, before the first trial. Off where every step runs the file as a program."""
    needs: tuple[str, ...] | None = None
    """The other names that steps use. Only what these and `names` need is run of the top level. None: all of it."""
    boundary: str = "tests"
    """Where the student's own tests are taken to begin. `runner.boundary` has the choices."""
    name: str = ""
    """Under which the modules can import this file."""
    homes: dict[str, str] = {}
    """The module that has each of `names` that this file does not. The empty name stands for the program."""
    notebook: bool = False
    """Give it `display`."""
    libraries: tuple[str, ...] = ()
    """Where the file imports from these, that is done beforehand, so that it takes none of a step's time."""
    rules: Rules | None = None
    """Watch the code for these. That slows it down, so what it returns is then not graded."""


class Step(Data, frozen=True):
    """One input of a Python session or, without `source`, one run of the file as a program."""

    source: str | None = None
    argv: tuple[str, ...] = ()


class Candidate(Data, frozen=True):
    """Another text to run in the file's place, such as an edit that a hint tries. Many can share one process."""

    source: str
    lines: int
    """How many lines the trial may run. Past that it stops with `time-limit`, and the process lives on."""
    cover: bool = False
    """Tell which lines ran."""


class Trial(Data, frozen=True):
    """Steps that share their variables, standard input and files."""

    steps: tuple[Step, ...]
    stdin: str | None = None
    """None where the code has no reason to read: reading then stops the step with `input`."""
    files: dict[str, bytes] = {}
    collect: tuple[str, ...] = ()
    """Files to read back after the last step."""
    watch: str | None = None
    """The function whose arguments to look at before and after the step's own call of it."""
    keep_output: bool = False
    """Return all that is printed. Otherwise its start is enough."""
    trace: bool = False
    """Record what the student's code does, line by line."""
    fresh: bool = False
    """Start from the file as it was loaded, whatever earlier trials have changed."""
    candidate: Candidate | None = None
    """It is loaded by a trial that is `fresh`, and stays until the next."""
    room: int = 4_000_000
    """The characters that a result may take as a Value. A larger one comes back as a cut."""
    contents: tuple[str, ...] = ()
    """`attributes`, `iterator`: to send these of an object, also where its class has a `repr` to show it by."""
