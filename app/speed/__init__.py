"""The rows of `unic bench speed` that need the app. They work in homes of their own."""

from unic.benchmark import speed

ROWS = {
    "start": "app.speed.photos:starting",
    "import": "app.speed.photos:importing",
    "finding": "app.speed.photos:finding",
    "add": "app.speed.photos:adding_small",
    "add-large": "app.speed.photos:adding_large",
    "collection": "app.speed.growing:learning_it_all",
    "app": "app.speed.browsing:in_a_browser",
    "grow": "app.speed.growing:adding_a_few",
    **speed.ROWS,
}
