import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("OMP_NUM_THREADS", "1")  # The tests run in two processes: a core each.
os.environ["UNIC_DEVICE"] = "cpu"  # test_second_device.py takes the GPU, where there is one.
settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_backbone_shelf(tmp_path_factory):
    """Backbones that tests install, here or in a subprocess, stay out of the user's cache."""
    shelf = str(tmp_path_factory.mktemp("assets"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_ASSETS_CACHE", shelf)
        patch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", shelf)
        yield


@pytest.fixture(scope="session")
def tiny():
    """Settings for a random ViT of four narrow blocks, which learns generated leaves at once."""
    return {"backbone": str(Path(__file__).with_name("tiny-vit")), "image_size": 32}


@pytest.fixture(scope="session")
def real_leaves():
    if not os.environ.get("UNIC_TEST_LEAVES"):
        pytest.skip("UNIC_TEST_LEAVES is not set")
    return Path(os.environ["UNIC_TEST_LEAVES"]).resolve()


def pytest_sessionfinish(session):
    """With UNIC_TEST_NO_SKIPS set, as it is in CI, a skipped test fails the run."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    skipped = [one for one in reporter.stats.get("skipped", []) if "may_skip" not in one.keywords]
    if os.environ.get("UNIC_TEST_NO_SKIPS") and skipped:
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
