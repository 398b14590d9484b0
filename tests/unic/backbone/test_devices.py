import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
import torch
from PIL import Image

import unic
from unic.backbone import devices, weights
from unic.backbone.convnext import ConvNeXt
from unic.backbone.loader import load_companion
from unic.backbone.vit import Backbone
from unic.encoder.cache import FeatureCache
from unic.leaves.finder.segmenter import Segmenter
from unic.settings import COMPANION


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


def test_every_computer_has_the_same_defaults(monkeypatch):
    from unic.learners.instant import Instant

    monkeypatch.setattr(devices, "_try", lambda device: None)
    assert len({Instant.configure({}, name) for name in ("cpu", "mps", "cuda")}) == 1


@pytest.mark.parametrize(
    ("megabytes", "side", "images"),
    [(80_000, 224, 128), (1024, 224, 16), (1024, 448, 4), (9, 224, 1)],
)
def test_a_cards_batch_takes_half_its_free_memory(monkeypatch, megabytes, side, images):
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda _: (megabytes * 2**20, 2**40))
    monkeypatch.setattr(torch.cuda, "memory_reserved", lambda _: 0)
    monkeypatch.setattr(torch.cuda, "memory_allocated", lambda _: 0)
    assert devices.batch_size(torch.device("cuda"), side) == images


def no_room(*_, **__):
    raise torch.OutOfMemoryError("CUDA out of memory")


def test_a_second_network_that_does_not_fit_stays_on_the_cpu(monkeypatch):
    monkeypatch.setattr(ConvNeXt, "to", no_room)
    with pytest.warns(match="out of memory"):
        network = load_companion.__wrapped__(weights.pinned(COMPANION), torch.device("meta"))
    assert network.mean.is_cpu


def test_a_segmenter_that_runs_out_of_memory_answers_from_the_cpu():
    image = Image.new("RGB", (64, 64), "green")
    own = Segmenter(weights.fetch(weights.SEGMENTER), devices.CPU)
    own._model = SimpleNamespace(device=torch.device("meta"), get_image_embeddings=no_room)
    with pytest.warns(match="no room for the leaf segmenter"):
        candidates = own.candidates(own.encode(image), [(0.5, 0.5)])
    assert len(candidates) == 3


@pytest.mark.parametrize("words", ["CUDA error: out of memory", "CUBLAS_STATUS_ALLOC_FAILED"])
def test_a_lack_of_memory_is_recognised(words):
    assert devices.is_out_of_memory(RuntimeError(words))


@pytest.mark.parametrize("method", ["instant", "facet"])
def test_threads_take_turns_on_the_device_and_without_tf32(teach, grow, monkeypatch, method):
    learner = teach(method, grow(range(2)), cache=FeatureCache())  # No other test has filled it.
    forward = Backbone.forward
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
