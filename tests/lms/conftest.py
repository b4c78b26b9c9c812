import io
import warnings
import zipfile
from contextlib import ExitStack

import pytest

from grader.lms.download import read_download


@pytest.fixture(scope="session")
def zipped():
    """The bytes of a zip. A name given as bytes is stored as it is, without the UTF-8 flag."""

    def zipped(files, compression=zipfile.ZIP_DEFLATED):
        buffer, raw = io.BytesIO(), {}
        with zipfile.ZipFile(buffer, "w") as archive, warnings.catch_warnings(action="ignore"):
            for name, content in files.items() if isinstance(files, dict) else files:
                if isinstance(name, bytes):
                    stand_in = f"<{len(raw)}>".ljust(len(name), "=")
                    raw[stand_in.encode()], name = name, stand_in
                archive.writestr(name, content, compression)
        content = buffer.getvalue()
        for stand_in, name in raw.items():
            content = content.replace(stand_in, name)
        return content

    return zipped


@pytest.fixture
def read(tmp_path, zipped):
    """Read these files from a zip, or from a folder. Without contents, each file holds its own path."""
    with ExitStack() as stack:

        def read(files, form="zip", **options):
            if not isinstance(files, dict):
                files = {name: "" if name.endswith("/") else f"# {name}" for name in files}
            source = tmp_path / ("klas.zip" if form == "zip" else "klas")
            if form == "zip":
                source.write_bytes(zipped(files))
            else:
                for name, content in files.items():
                    (source / name if name.endswith("/") else (source / name).parent).mkdir(parents=True, exist_ok=True)
                    if not name.endswith("/"):
                        (source / name).write_bytes(content.encode() if isinstance(content, str) else content)
            options.setdefault("exercises", ["ducci", "polka", "hanoi"])
            return stack.enter_context(read_download(source, **options))

        yield read


@pytest.fixture(params=["zip", "folder"])
def either(request, read):
    return lambda files, **options: read(files, request.param, **options)
