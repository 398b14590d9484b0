import pytest


@pytest.fixture
def user(tmp_path, monkeypatch):
    """The profile folder of a user who has set nothing."""
    (user := tmp_path / "user").mkdir()
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(user))
    monkeypatch.delenv("UNIC_HOME", raising=False)
    return user
