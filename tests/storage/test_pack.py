import pytest

from memex.errors import LibraryError
from memex.storage.pack import Pack


@pytest.fixture
def pack(tmp_path):
    pack = Pack(tmp_path / "test.pack")
    with pack.appending(0, "encoder") as appender:
        pack.offsets = [appender.add(content) for content in (b"first", b"second", b"third")]
    pack.length = appender.length
    return pack


def test_what_was_never_committed_is_cut_off(pack):
    with pack.appending(pack.offsets[1], "encoder") as appender:
        assert appender.add(b"2") == pack.offsets[1]
    assert pack.read(pack.offsets) == [b"first", b"2", None]


def test_a_pack_that_lost_its_end_is_not_written_to(pack):
    with pytest.raises(LibraryError, match="shorter"), pack.appending(pack.length + 1, "encoder"):
        pass


def test_every_flipped_bit_is_found_even_in_a_wiped_record(pack):
    assert pack.wipe([pack.offsets[1]]) == []
    sound, live = pack.path.read_bytes(), pack.offsets[::2]
    assert (b"second" in sound, list(pack.damaged(pack.length, live))) == (False, [])
    for bit in range(8 * len(sound)):
        pack.path.write_bytes((int.from_bytes(sound) ^ 1 << bit).to_bytes(len(sound)))
        [(start, end)] = pack.damaged(pack.length, live)
        assert start <= len(sound) - 1 - bit // 8 < end
