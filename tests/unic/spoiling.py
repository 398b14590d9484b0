"""Photos that must count for nothing."""

from dataclasses import replace

from PIL import Image, ImageFilter


def blurred(photo, folder):
    with Image.open(photo.path) as image:
        soft = image.filter(ImageFilter.GaussianBlur(max(image.size) / 28))
    soft.save(path := folder / f"blurred-{photo.digest}.png")
    return replace(photo, path=path)


def doubted(learner, photo):
    """With the right outline, as if the segmenter had been unsure of it."""
    found = learner.encoder.outliner.outlines(photo)
    return replace(photo, outlines=replace(found, source="segmenter", doubtful=True))


def saved_again(photo, folder, level):
    with Image.open(photo.path) as image:
        image.save(path := folder / f"{level}-{photo.digest}.png", compress_level=level)
    return replace(photo, path=path)
