"""What a student's process may read besides its own folder: Python, the installed libraries, and what those load."""

import os
import site
import sys

_SYSTEM = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/usr/share/zoneinfo", "/nix/store")
_FILES = ("/etc/ld.so.cache", "/etc/localtime", "/etc/mime.types", "/dev/null", "/dev/random", "/dev/urandom")
_PACKAGE = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))


def within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


class Library:
    def __init__(self) -> None:
        """Also takes off `sys.path` whatever is not part of it, such as the source tree of an editable install."""
        standard = os.path.dirname(os.__file__)
        packages = [*site.getsitepackages(), *([site.getusersitepackages()] if site.ENABLE_USER_SITE else [])]
        prefixes = {sys.base_prefix, sys.base_exec_prefix, sys.prefix}
        shared = [os.path.join(prefix, name) for prefix in prefixes for name in ("lib", sys.platlibdir, "DLLs")]
        # On Windows, `getsitepackages` names the whole prefix too.
        own = _existing([standard, *(path for path in packages if path not in prefixes), *shared])
        sys.path[:] = [entry for entry in sys.path if any(within(os.path.realpath(entry), root) for root in own)]
        named = filter(None, os.environ.get("GRADER_TARGETS", "").split(os.pathsep))
        installed = {path: _installed_in(path) for path in map(os.path.realpath, named) if path not in own}
        self.targets = [path for path in installed if installed[path]]
        """Folders of `pip install --target`. They may hold a course too, so only what pip put there is a root."""
        # As in the grader, they come before other libraries. They never come before Python's own modules.
        place = next((index for index, entry in enumerate(sys.path) if entry in packages), len(sys.path))
        sys.path[place:place] = self.targets
        self.roots = _existing([*own, *(path for paths in installed.values() for path in paths), *_SYSTEM, *_FILES])
        self.hidden = _existing([_PACKAGE, *self._other_copies()])
        """Paths that stay unreadable although they may lie under a root."""

    def _other_copies(self) -> list[str]:
        """Where this or a neighbouring interpreter would have the grader, with its bundled exercises."""
        places = list(sys.path)
        for root in filter(os.path.isdir, self.roots):
            if os.path.basename(root).startswith("lib") and os.access(root, os.R_OK):
                pythons = [os.path.join(root, name) for name in os.listdir(root) if name.startswith("python")]
                places += [os.path.join(path, f"{kind}-packages") for path in pythons for kind in ("site", "dist")]
        return [os.path.join(place, os.path.basename(_PACKAGE)) for place in places]

    def allows(self, path: str) -> bool:
        """For a real path. The nearest rule counts: a hidden folder may hold the virtual environment."""
        root = max((len(root) for root in self.roots if within(path, root)), default=-1)
        nearest_hidden = max((len(hidden) for hidden in self.hidden if within(path, hidden)), default=0)
        # Python lists a folder to import from it.
        return root >= nearest_hidden or path in self.targets


def _installed_in(folder: str) -> list[str]:
    """The entries that pip's records name, but for the grader itself."""
    names: set[str] = set()
    try:
        entries = os.listdir(folder)
    except OSError:
        return []
    for record in [os.path.join(folder, entry, "RECORD") for entry in entries if entry.endswith(".dist-info")]:
        if os.access(record, os.R_OK):
            with open(record, encoding="utf-8", errors="replace") as lines:
                names.update(line.partition(",")[0].partition("/")[0] for line in lines)
    names -= {os.path.basename(_PACKAGE), "__pycache__"}
    return [os.path.join(folder, entry) for entry in entries if entry in names]


def _existing(paths: list[str]) -> list[str]:
    return sorted({os.path.realpath(path) for path in paths if os.path.exists(path)})
