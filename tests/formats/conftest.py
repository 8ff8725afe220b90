import pytest

from dynmem.formats import read_examples


@pytest.fixture
def read(tmp_path):
    """Read text or bytes as a file, whose name gives no hint of its format."""

    def read_content(content, name="data", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_examples(path, **options)

    return read_content
