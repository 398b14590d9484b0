"""Whose word counts on where a photo's leaves are: the user's, what was found once, or a search."""

from dataclasses import replace
from functools import partial

import torch
from PIL import Image

from unic.answers import Problem
from unic.encoder.cache import FeatureCache
from unic.encoder.pipeline import Pipeline
from unic.errors import UnicError, UnreadableImage
from unic.leaves.cutouts import Find, searched
from unic.leaves.decoder import longer_side
from unic.leaves.finder import search, segmenter
from unic.leaves.finder.plain import Surface
from unic.leaves.finder.search import Found
from unic.leaves.problems import problems
from unic.outlines import Outlines, Point
from unic.progress import Progress, quiet
from unic.task import Photo

LACKING = "lacking"
NO_SEGMENTER = (
    "This photo needs the leaf segmenter, which is not on this computer, so only a leaf on a plain "
    "surface can be found. Run `unic backbone` while online, or `unic backbone FOLDER`."
)


class Outliner:
    def __init__(self, pipeline: Pipeline, cache: FeatureCache, device: torch.device) -> None:
        self._pipeline, self._cache, self._supply = pipeline, cache, segmenter.supply(device)
        self.segments = pipeline.finder == "segmenter"  # Only then can outlines be corrected.
        self._problems: dict[tuple[str, str], list[Problem]] = {}  # A plot is judged leaf by leaf.

    def finder(self, photo: Photo, progress: Progress = quiet) -> Find | None:
        if self.segments:
            return partial(self._find, photo, progress)
        return search.on_a_surface if self._pipeline.finder == "surface" else None

    def outlines(self, photo: Photo, progress: Progress = quiet) -> Outlines:
        find = self.finder(photo, progress)
        return self._final(photo) or (find(searched(photo.path)).outlines if find else Outlines())

    def problems(self, photo: Photo, progress: Progress = quiet) -> list[Problem]:
        if not self.segments or not photo.path.exists():  # Its features may be all that is left.
            return []
        if (key := (photo.digest, self.variant(photo))) not in self._problems:
            image, size = searched(photo.path), self._pipeline.image_size
            outlines = self._final(photo) or self._find(photo, progress, image).outlines
            key = photo.digest, self.variant(photo)  # The search may have changed it.
            self._problems[key] = problems(image, outlines, size, longer_side(photo.path))
        return self._problems[key]

    def kept(self, photo: Photo) -> Outlines | None:
        """None for a photo that the quick path is sure of, or that has not been searched."""
        return (photo.outlines or self._cache.outlines(photo.digest)) if self.segments else None

    def variant(self, photo: Photo) -> str:
        """Tells apart the features that one photo gives under other outlines."""
        if kept := self.kept(photo):
            return kept.key
        lacked = self.segments and self._cache.has(self._pipeline.key, photo.digest, LACKING)
        return LACKING if lacked and not segmenter.is_here() else ""

    def needs_a_look(self, photo: Photo) -> bool:
        kept = self.kept(photo)
        return kept.needs_a_look if kept else self.variant(photo) == LACKING

    def at(self, photo: Photo, point: Point, progress: Progress = quiet) -> Photo:
        """The photo with only the leaf under a point. An unreadable one stays as it is."""
        try:
            image = self._to_point_at(photo, point)
        except UnreadableImage:
            return photo
        leaf = search.leaf_at(image, point, partial(self._supply.get, progress))
        return replace(photo, outlines=Outlines([leaf] if leaf else [], "user"))

    def tap(self, photo: Photo, point: Point, progress: Progress = quiet) -> Outlines:
        image, before = self._to_point_at(photo, point), self.outlines(photo, progress)
        if after := search.tapped(image, before, point, partial(self._supply.get, progress)):
            return after
        raise UnicError(
            "No leaf was found there. Tap nearer its middle."
            if segmenter.is_here()
            else NO_SEGMENTER
        )

    def expect_tap(self, photo: Photo, progress: Progress = quiet) -> None:
        """Do now the slow part of a tap on a photo that needed the segmenter."""
        if self.kept(photo) and segmenter.is_here() and (network := self._supply.get(progress)):
            network.encode(searched(photo.path))

    def _to_point_at(self, photo: Photo, point: Point) -> Image.Image:
        if not self.segments:
            raise UnicError(
                "This model cannot be shown a leaf: that takes find_leaves, and an upgraded model."
            )
        if len(point) != 2 or not all(0 <= share <= 1 for share in point):
            raise UnicError(f"A point is x and y as fractions of the photo, not {point}.")
        return searched(photo.path)

    def _find(self, photo: Photo, progress: Progress, image: Image.Image) -> Found:
        if final := self._final(photo):
            return search.as_given(image, final)

        def usual(surface: Surface | None = None) -> Found:
            if kept := self.kept(photo):
                return search.as_given(image, kept)
            found = search.anywhere(image, partial(self._supply.get, progress), surface)
            if found.outlines.source != "plain":
                self._cache.keep_outlines(photo.digest, found.outlines)
            return found

        return search.in_full(image, usual) if self._pipeline.takes_small_leaves else usual()

    def _final(self, photo: Photo) -> Outlines | None:
        """What needs no search. Older models share the cache's, which lack small leaves."""
        return self.kept(photo) if photo.outlines or not self._pipeline.takes_small_leaves else None
