"""SAM 2.1, which outlines whatever lies under a point. It does not know what a leaf is."""

import json
import threading
import time
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import numpy as np
import torch
from PIL import Image
from safetensors import SafetensorError
from safetensors.torch import load_file

from unic.backbone import devices, weights
from unic.errors import Cancelled, UnicError
from unic.outlines import Point
from unic.progress import Progress

if TYPE_CHECKING:
    from transformers import Sam2Model

SIDE = 512  # half of what the model was trained at, for a quarter of the work
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)

RETRY_SECONDS = 60  # after a download that failed, so that each photo does not wait for another

NO_ROOM = "The GPU has no room for the leaf segmenter, so the CPU runs it."

T = TypeVar("T")
Embedding = tuple[torch.Tensor, ...]  # three maps, 4 MB in all


@dataclass(frozen=True)
class Candidate:
    """One reading of a point: a part of a thing, the thing, or the group that it belongs to."""

    logits: np.ndarray  # (SIDE / 4, SIDE / 4) float32 over the whole photo, positive inside
    overlap: float  # with the true outline, as the model predicts it
    stability: float  # near 1 when the edge hardly moves with the threshold


class Segmenter:
    def __init__(self, folder: Path, device: torch.device) -> None:
        self._folder = folder
        self._model = devices.placed(_load(folder), device)
        self._encode = lru_cache(maxsize=32)(self._embedding)  # A tap on one of these is quick.

    def encode(self, image: Image.Image) -> Embedding:
        """The costly step, once for an RGB photo."""
        return self._encode(image.resize((SIDE, SIDE), Image.Resampling.BILINEAR).tobytes())

    @torch.inference_mode()
    @devices.exactly()
    def _embedding(self, square: bytes) -> Embedding:
        levels = (np.frombuffer(square, np.uint8).reshape(SIDE, SIDE, 3) / 255 - MEAN) / DEVIATION
        pixels = torch.tensor(levels, dtype=torch.float32).permute(2, 0, 1)[None]
        return self._run(lambda model: tuple(model.get_image_embeddings(pixels.to(model.device))))

    @torch.inference_mode()
    @devices.exactly()
    def candidates(self, embedding: Embedding, points: Sequence[Point]) -> list[Candidate]:
        """Three candidates for each point, in the points' order."""
        if not points:
            return []
        prompts = SIDE * torch.tensor(points, dtype=torch.float32)[None, :, None]
        output = self._run(
            lambda model: model(
                image_embeddings=[part.to(model.device) for part in embedding],
                input_points=prompts.to(model.device),
            )
        )
        masks = output.pred_masks[0].flatten(0, 1).cpu().numpy()  # (3 * points, side, side)
        overlaps = output.iou_scores.flatten().tolist()
        return [
            Candidate(logits, overlap, _stability(logits))
            for logits, overlap in zip(masks, overlaps, strict=True)
        ]

    def _run(self, step: Callable[["Sam2Model"], T]) -> T:
        """If the GPU has no room for a step, the segmenter leaves it to the other networks."""
        try:
            return step(self._model)
        except RuntimeError as error:
            if self._model.device.type == "cpu" or not devices.is_out_of_memory(error):
                raise
        warnings.warn(NO_ROOM, stacklevel=2)
        self._model = _load(self._folder)
        self._encode.cache_clear()
        return step(self._model)


class Supply:
    """This process's segmenter on one device. It is fetched and loaded when it is first needed."""

    def __init__(self, device: torch.device) -> None:
        self._device, self._lock = device, threading.Lock()
        self._segmenter: Segmenter | None = None
        self._next_try = 0.0

    def get(self, progress: Progress) -> Segmenter | None:
        with self._lock:
            if not self._segmenter and (is_here() or time.monotonic() > self._next_try):
                try:
                    folder = weights.fetch(weights.SEGMENTER, progress=progress)
                except Cancelled:
                    raise
                except UnicError:
                    self._next_try = time.monotonic() + RETRY_SECONDS
                    return None
                self._segmenter = Segmenter(folder, self._device)
            return self._segmenter


supply = cache(Supply)


def is_here() -> bool:
    return weights.find(weights.SEGMENTER) is not None


def _stability(logits: np.ndarray) -> float:
    return float(np.count_nonzero(logits > 1) / (np.count_nonzero(logits > -1) or 1))


def _load(folder: Path) -> "Sam2Model":
    from transformers import Sam2Config, Sam2Model

    published = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    vision, prompts = published["vision_config"], published["prompt_encoder_config"]
    vision["backbone_feature_sizes"] = [[SIDE // stride] * 2 for stride in (4, 8, 16)]
    vision["backbone_config"]["image_size"] = [SIDE, SIDE]
    prompts["image_size"] = SIDE
    config = Sam2Config(
        vision_config=vision,
        prompt_encoder_config=prompts,
        mask_decoder_config=published["mask_decoder_config"],
    )
    # Not `from_pretrained`, which prints its progress and may fetch kernels from the Hub.
    model = Sam2Model(config)
    try:
        tensors = load_file(folder / "model.safetensors")  # has the layers for video too
        model.load_state_dict({name: tensors[name] for name in model.state_dict()})
    except (KeyError, RuntimeError, SafetensorError) as error:
        raise UnicError(f"The segmenter in {folder} is damaged. Run `unic doctor`.") from error
    return model.eval()
