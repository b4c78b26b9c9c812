"""Whatever a student's process writes to the grader, the worst outcome is its own crash."""

import json

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sandbox.trying import observe, outcome, outcomes, program

from grader.model.observation import Observation

# The greeting, the outline, `import os` and the names found come before the first step.
NUMBER = 4

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=5,
)
FIELDS = st.fixed_dictionaries(
    {},
    optional={
        "value": st.just("1") | JSON,
        "stop": st.sampled_from(["exit", "passed"]),
        "line": st.integers(),
        "exit_code": st.integers(),
        "output": st.sampled_from(["é", "\ud800"]),
        "prompts": st.lists(st.tuples(st.integers(), st.just("?")), max_size=2),
        "files": st.just({"other": "x"}),
        "raised": st.builds(
            lambda n: {"type": "E", "message": "", "frames": [{"line": n, "function": ""}]}, st.integers()
        ),
    },
)
BODIES = FIELDS | JSON | st.dictionaries(st.sampled_from(Observation.__struct_fields__), JSON, max_size=3)
REPLIES = st.builds(lambda last, body: json.dumps([NUMBER, last, body]).encode() + b"\n", st.booleans(), BODIES)


@given(REPLIES | st.binary(max_size=30))
def test_any_reply_gives_a_sound_observation(sandbox, reply):
    seen, *_, later = observe(sandbox, "import os", f"os.write(3, {reply!r})", "1", "2")
    assert (seen.value is None) == bool(seen.stop or seen.raised)
    assert {seen.line, *(frame.line for frame in (seen.raised.frames if seen.raised else ()))} <= {None, 1}
    assert all(0 <= position <= len(seen.output) for position, _ in seen.prompts)
    assert seen.files == {} and msgspec.json.encode(seen) and outcome(later) == "2"


@pytest.mark.parametrize(
    "writing",
    [
        "os.write(3, b'\\xff\\n')",
        "os.write(3, b'[4,false,{\"x\":' + b'[' * 100_000 + b'\\n')",
        'os.write(3, b\'[9,false,{"value":"1"}]\\n\')',
        "for _ in range(40): os.write(3, bytes(1 << 20))",
        "for _ in range(400): os.write(3, b'Stack (\\n' * 100)",
        "os.close(3)",
    ],
)
def test_a_broken_protocol_is_a_crash(any_sandbox, writing):
    if "limits" not in any_sandbox.guards:
        writing = writing.replace("(3", "(4")
    assert outcomes(any_sandbox, "import os", writing, "1") == ["crash", "1"]


def test_a_surplus_reply_is_a_crash(sandbox):
    assert outcomes(sandbox, "import os", 'os.write(3, b\'[4,false,{"value":"7"}]\\n\')', "1") == ["7", "crash"]


def test_forging_at_the_top_level_changes_no_outline(sandbox):
    source = 'import os\nos.write(3, b\'[3,false,{"value":"1"}]\\n[4,false,{"f":1}]\\n\')\ndef f(): pass'
    with sandbox.open(program(source, names={"f": ()})) as session:
        assert session.loaded.outline.definitions == {"f": 3}
