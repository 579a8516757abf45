import pytest

from posthunt.build import memory


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "user_cache_path", lambda name: tmp_path / name)
    return tmp_path / "posthunt"


def test_work_is_done_again_only_if_its_inputs_or_the_package_change(folder, monkeypatch):
    assert [memory.remembered(key, lambda n=n: n) for n, key in enumerate("aab")] == [0, 0, 2]
    monkeypatch.setattr(memory, "_version", lambda: b"newer")
    assert memory.remembered("a", lambda: 3) == 3


def test_a_file_that_was_cut_short_is_not_trusted(folder):
    memory.remembered("a", lambda: "first")
    file = next(folder.iterdir())
    file.write_bytes(file.read_bytes()[:-1])
    assert memory.remembered("a", lambda: "second") == "second"


def test_it_works_where_nothing_can_be_kept(folder):
    folder.write_text("in the way")
    assert memory.remembered("a", lambda: 1) == 1
