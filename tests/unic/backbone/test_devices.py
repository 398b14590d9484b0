import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

import unic
from unic.backbone import devices
from unic.backbone.vit import Backbone


@pytest.fixture(autouse=True)
def nothing_tried_yet(monkeypatch):
    monkeypatch.setattr(devices, "faults", {})
    monkeypatch.delenv("UNIC_DEVICE", raising=False)
    devices._try.cache_clear()


def test_a_device_is_chosen_by_argument_before_the_variable(tiny, monkeypatch):
    monkeypatch.setenv("UNIC_DEVICE", "abacus")
    assert unic.create(**tiny, device="cpu").backbone.device.type == "cpu"
    with pytest.raises(unic.UnicError, match="no device 'abacus'"):
        unic.create(**tiny)


def test_a_card_that_cannot_compute_gives_way_to_the_cpu(tiny, monkeypatch):
    monkeypatch.setattr(devices, "_best", lambda: torch.device("cuda:99"))
    with pytest.warns(match="cuda:99 cannot be used .* so the CPU is used"):
        learner = unic.create(**tiny)
    assert (learner.backbone.device.type, learner.settings.quality) == ("cpu", "quick")


def test_a_fault_while_loading_is_the_devices_and_not_the_weights(tiny, monkeypatch):
    def fail(*_):
        raise RuntimeError("CUDA error: unspecified launch failure")

    monkeypatch.setattr(devices, "_parse", lambda name: torch.device("meta"))
    monkeypatch.setattr(devices, "_try", lambda device: None)
    monkeypatch.setattr(Backbone, "to", fail)
    with pytest.warns(match="unspecified launch failure"):
        assert unic.create(**tiny, device="cuda").backbone.device.type == "cpu"


def test_apples_gpu_gets_the_defaults_of_a_small_computer(monkeypatch):
    from unic.learners.instant import Instant

    monkeypatch.setattr(devices, "_try", lambda device: None)
    qualities = [Instant.configure({}, name).quality for name in ("mps", "cuda")]
    assert qualities == ["quick", "thorough"]


@pytest.mark.parametrize("words", ["CUDA error: out of memory", "CUBLAS_STATUS_ALLOC_FAILED"])
def test_a_lack_of_memory_is_recognised(words):
    assert devices.is_out_of_memory(RuntimeError(words))


@pytest.mark.parametrize("method", ["instant", "facet"])
def test_threads_take_turns_on_the_device_and_without_tf32(teach, grow, monkeypatch, method):
    learner, forward = teach(method, grow(range(2))), Backbone.forward
    inside, seen = threading.Lock(), []

    def watched(*given, **named):
        seen.append((alone := inside.acquire(blocking=False), torch.backends.cudnn.allow_tf32))
        time.sleep(0.01)
        if alone:
            inside.release()
        return forward(*given, **named)

    monkeypatch.setattr(Backbone, "forward", watched)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(learner.identify, [[photo.path] for photo in grow([0], range(30, 38))]))
    assert set(seen) == {(True, False)}
    assert torch.backends.cudnn.allow_tf32
