"""Confines a forked child."""

import os
import resource

from .folder import empty
from .library import Library


class Slot:
    def __init__(self, path: str) -> None:
        self.path = path


class Confinement:
    def __init__(self, base: str, disabled: list[str]) -> None:
        self.base = base
        self.library = Library()
        self.guards = ["limits"]

    def hide(self, path: str) -> None:
        self.library.hidden.append(path)

    def take(self) -> Slot:
        slot = Slot(os.path.join(self.base, os.urandom(8).hex()))
        os.mkdir(slot.path)
        return slot

    def give_back(self, slot: Slot) -> None:
        empty(slot.path)
        os.rmdir(slot.path)

    def enter(self, slot: Slot) -> list[int]:
        os.chdir(slot.path)
        return [os.memfd_create("stream") for _ in range(3)]

    def limit_memory(self, size: int) -> None:
        resource.setrlimit(resource.RLIMIT_DATA, (size + (16 << 20),) * 2)

    def close(self) -> None:
        os.rmdir(self.base)
