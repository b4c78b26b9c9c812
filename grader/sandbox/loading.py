"""Brings a fresh process through the top level of a student's file, leaving out what has killed an earlier one."""

import msgspec

from grader.model.errors import ExerciseError, GraderError, Problem
from grader.model.observation import Incident, Loaded, Observation, SyntaxFault
from grader.model.trial import Program
from grader.runner import wire
from grader.sandbox.backend import Lost
from grader.sandbox.replies import FOUND, GREETING, READING, Conversation, Ended, Reading

MAX_INCIDENTS = 100
# After this many hangs, deaths or seconds, loading skips a further kind of top-level statement.
_HANGS = 2
_DEATHS = 8
_SECONDS = 15.0


class Loader:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._unreadable: SyntaxFault | None = None
        self._skip: set[int] = set()
        self._fatal: dict[int, Incident] = {}
        self._fatal_homes: set[str] = set()
        self._hangs = self._deaths = 0
        self._caution = 0

    def load(self, conversation: Conversation) -> Loaded | None:
        """None where the process died. The next one then gets further."""
        reading = self._read(conversation)
        if reading is None:
            return None
        if reading.failure:
            raise GraderError(f"the sandbox failed while it prepared the file: {reading.failure}")
        program = self._program
        if program.setup:
            _check_setup(conversation.observation(max(wire.IMPORT_SECONDS, program.limits.seconds)))
        incidents, output = dict(self._fatal), ""
        for index, unit in enumerate(reading.units):
            if index in self._skip:
                continue
            seen = conversation.observation(wire.unit_seconds(unit.rank, program.limits.seconds))
            output = (output + seen.output)[: wire.OUTPUT_START]
            if seen.value is None and len(incidents) < MAX_INCIDENTS:
                incidents[index] = Incident(
                    unit.first, unit.last, seen if conversation.size < 1 << 16 else _brief(seen)
                )
            too_slow = conversation.process.spent() > _SECONDS * (self._caution + 1) * max(1, program.limits.seconds)
            if conversation.over or too_slow:
                self._fatal[index] = Incident(unit.first, unit.last, _brief(seen) if conversation.over else _TOO_SLOW)
                self._leave_out(reading, index, seen.stop == "time-limit", too_slow)
                return None
        for home in wire.homes_to_load(self._homes()):
            conversation.observation(max(wire.IMPORT_SECONDS, program.limits.seconds))
            if conversation.over:
                self._fatal_homes.add(home)
                return None
        try:
            found = conversation.reply(FOUND, wire.unit_seconds(wire.OTHER, program.limits.seconds))
        except Ended:
            self._distrust(reading)
            return None
        found = {name: alias for name, alias in found.items() if name in program.names and len(alias) < 200}
        noted = tuple(incidents[index] for index in sorted(incidents) if not reading.units[index].quiet)
        return Loaded(reading.outline, noted, found, output, reading.skipped)

    def _homes(self) -> dict[str, str]:
        return {name: home for name, home in self._program.homes.items() if home not in self._fatal_homes}

    def _read(self, conversation: Conversation) -> Reading | None:
        program = self._program
        order = wire.LoadOrder(
            source="" if self._unreadable else program.source,
            name=program.name,
            modules={name: source for name, source in program.modules.items() if name not in self._fatal_homes},
            setup=program.setup,
            names=program.names,
            homes=self._homes(),
            needs=program.needs,
            boundary=program.boundary,
            files=program.files,
            seconds=program.limits.seconds,
            memory_mb=program.limits.memory_mb,
            load=program.load,
            notebook=program.notebook,
            libraries=program.libraries,
            rules=msgspec.structs.astuple(program.rules) if program.rules else None,
            faults=[msgspec.structs.asdict(self._unreadable)] if self._unreadable else [],
            skip=self._skip,
        )
        conversation.send(tuple(order))
        try:
            greeting = conversation.reply(GREETING, wire.PARSE_SECONDS)
        except Ended:
            raise Lost("a new process ended before it was given any code") from None
        if greeting.failure:
            raise GraderError(f"the sandbox could not confine a process: {greeting.failure}")
        conversation.process.greeted(greeting.pid, greeting.folder)
        try:
            return conversation.reply(READING, wire.PARSE_SECONDS)
        except Ended:
            if self._unreadable:
                raise GraderError("the sandbox's Python cannot even read an empty file") from None
            last = program.source.count("\n") + (not program.source.endswith("\n"))
            self._unreadable = SyntaxFault(1, None, "TooComplex", "too long or too deeply nested", 1, last)
            return None

    def _leave_out(self, reading: Reading, index: int, hung: bool, too_slow: bool) -> None:
        self._skip.add(index)
        self._deaths += 1
        self._hangs += hung
        self._caution = max(self._caution + too_slow, self._hangs // _HANGS, self._deaths // _DEATHS)
        # Code that kills the process later than its own statement can only be escaped by running less from the start.
        self._skip_risky(reading, index if self._caution <= wire.OTHER else 0)

    def _distrust(self, reading: Reading) -> None:
        if self._caution > wire.OTHER:
            raise GraderError("the sandbox cannot load a file, even with none of its code running")
        self._caution += 1
        self._skip_risky(reading, 0)

    def _skip_risky(self, reading: Reading, start: int) -> None:
        highest = max(wire.OTHER - self._caution, wire.INERT)
        self._skip.update(index for index, unit in enumerate(reading.units) if index >= start and unit.rank > highest)


_TOO_SLOW = Observation(stop="time-limit")


def _brief(seen: Observation) -> Observation:
    return Observation(
        output=seen.output[: wire.OUTPUT_START],
        raised=seen.raised,
        stop=seen.stop,
        line=seen.line,
        exit_code=seen.exit_code,
    )


def _check_setup(seen: Observation) -> None:
    """No code of the student's has run yet."""
    if seen.value is None:
        cause = f"{seen.raised.type}: {seen.raised.message}" if seen.raised else seen.stop
        raise ExerciseError([Problem("exercise.yaml", None, f"`setup` does not run to its end: {cause}")])
