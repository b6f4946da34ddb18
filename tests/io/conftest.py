import warnings

import pytest

from exactpma.runtime.errors import naming_flags


@pytest.fixture
def saved(tmp_path):
    """Write text or bytes to a file, and give its path."""

    def save(content, name="input.txt"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture(autouse=True)
def notes():
    """Calling it gives the notes made so far, as one text. Messages name flags, as the commands' do."""
    with warnings.catch_warnings(record=True) as caught, naming_flags():
        warnings.simplefilter("always")
        yield lambda: "\n".join(str(note.message) for note in caught)
