import gzip

import pytest


@pytest.fixture
def write(tmp_path):
    """Save text or bytes under a name, gzipped if the name says so."""

    def save(name, content, encoding="utf-8"):
        data = content.encode(encoding) if isinstance(content, str) else content
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return path

    return save
