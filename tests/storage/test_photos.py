import hashlib

import pytest

from storage.errors import StorageError
from storage.photos import PhotoStore

CONTENT = bytes(range(256)) * 5000
CHECKSUM = hashlib.sha256(CONTENT).hexdigest()


def test_a_photo_is_stored_once_and_mended_by_storing_it_again(tmp_path):
    store, source = PhotoStore(tmp_path / "photos"), tmp_path / "leaf.jpg"
    source.write_bytes(CONTENT)
    store.put(source, CHECKSUM)
    store.path(CHECKSUM).write_bytes(CONTENT[:-1])
    assert not store.holds(CHECKSUM)
    store.put(source, CHECKSUM)
    assert [path.read_bytes() for path in store.folder.glob("*/*")] == [CONTENT]


def test_a_file_that_has_changed_is_not_stored(tmp_path):
    store, source = PhotoStore(tmp_path / "photos"), tmp_path / "leaf.jpg"
    source.write_bytes(b"edited")
    with pytest.raises(StorageError, match="has changed"):
        store.put(source, CHECKSUM)
    assert list(store.folder.glob("*/*")) == []
