"""The Linux calls that Python has no function for. Each raises OSError where the kernel refuses."""

import os
from struct import pack

try:
    import ctypes
except ImportError:
    # A Python that was built without libffi.
    AVAILABLE = False
else:
    AVAILABLE = True
    _libc = ctypes.CDLL(None, use_errno=True)
    _syscall, _prctl, _capset = _libc.syscall, _libc.prctl, _libc.capset
    _syscall.argtypes = [ctypes.c_long, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p]
    _prctl.argtypes = [ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p]

_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 1, 22, 38
_CLONE_NEWNS, _CLONE_NEWUSER = 0x20000, 0x10000000
_MS_NOSUID_NODEV_NOEXEC, _MS_REC_SLAVE = 0xE, 0x84000
_MNT_DETACH = 2
_CAPABILITY_HEADER = pack("Ii", 0x20080522, 0)
READ_ANY_FILE = 1 << 2
"""CAP_DAC_READ_SEARCH"""

Argument = int | bytes | None


def _checked(result: int) -> int:
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, os.strerror(number))
    return result


def syscall(number: int, a: Argument, b: Argument, c: Argument = None, d: Argument = None) -> int:
    return _checked(_syscall(number, a, b, c, d))


def forgo_new_privileges() -> None:
    _checked(_prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))


def die_with_parent() -> None:
    _checked(_prctl(_PR_SET_PDEATHSIG, 9, 0, 0, 0))


def keep_capabilities(mask: int) -> None:
    _checked(_capset(_CAPABILITY_HEADER, pack("6I", mask, mask, 0, 0, 0, 0)))


def install_filter(program: bytes) -> None:
    address = ctypes.cast(program, ctypes.c_void_p).value  # type: ignore[arg-type]
    _checked(_prctl(_PR_SET_SECCOMP, 2, pack("HP", len(program) // 8, address), 0, 0))


def own_mounts() -> None:
    """Enter a mount namespace. For all but root that takes a user namespace, which cannot be left again."""
    user, group = os.geteuid(), os.getegid()
    _checked(_libc.unshare(_CLONE_NEWNS | (_CLONE_NEWUSER if user else 0)))
    if user:
        for name, text in (("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1")):
            with open(f"/proc/self/{name}", "wb", buffering=0) as file:
                file.write(text.encode())
    _checked(_libc.mount(None, b"/", None, ctypes.c_ulong(_MS_REC_SLAVE), None))


def mount_tmpfs(path: str, size: int, files: int) -> None:
    options = f"size={size},nr_inodes={files},mode=700".encode()
    _checked(_libc.mount(b"tmpfs", os.fsencode(path), b"tmpfs", ctypes.c_ulong(_MS_NOSUID_NODEV_NOEXEC), options))


def unmount(path: str) -> None:
    _checked(_libc.umount2(os.fsencode(path), _MNT_DETACH))
