"""The model card that is saved with every model."""

import re

from unic.checkpoint.listing import KEY, TAG, listing_of
from unic.checkpoint.manifest import Manifest
from unic.scoring.evidence.summary import good_for

_CARD = """\
---
library_name: unic
pipeline_tag: image-classification
tags: [agriculture, cultivar-identification, continual-learning, {tag}]
{key}: {listing}
---

# A Unic model of {count} cultivars

It identifies a cultivar from a photo of a leaf, and can go on learning new cultivars and growth
stages without its old photos. A leaf photo screens a plant; it never certifies one.

| | |
|---|---|
| Crop | {crop} |
| Method | {method} |
| Backbone | {backbone} |
| Learned from | {photos} photos in {tasks} tasks |
| Growth stages | {stages} |

## What it is good for

{good_for}

## Using it

```python
import unic

learner = unic.load("hf://OWNER/NAME")  # or this folder's path
print(learner.identify(["leaf.jpg"])[0])
```

In the terminal: `unic pull OWNER/NAME`, or `unic import FILE`.

## Cultivars

{cultivars}

## Settings

{settings}
"""


def model_card(manifest: Manifest, size: int, crop: str = "") -> str:
    """`size` is the bytes of the model's other files."""
    abilities = good_for(manifest.calibration, len(manifest.cultivars))
    return _CARD.format(
        tag=TAG,
        key=KEY,
        listing=listing_of(manifest, size, crop).as_yaml(),
        crop=_literal(" ".join(crop.split())) or "not stated",
        count=len(manifest.cultivars),
        method=_literal(manifest.method),
        backbone=_literal(f"{manifest.backbone.name} {manifest.backbone.revision or ''}"),
        photos=sum(len(lesson.photos) for lesson in manifest.lessons),
        tasks=len(manifest.lessons),
        stages=", ".join(map(_literal, manifest.stages)) or "not recorded",
        good_for="\n".join(f"- **{title}.** {text}" for title, text in abilities.items()),
        cultivars=", ".join(map(_literal, manifest.cultivars)),
        settings="\n".join(f"- `{k}`: {_literal(str(v))}" for k, v in manifest.settings.items()),
    )


def _literal(text: str) -> str:
    """Text that Markdown shows as it is."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text.strip())
