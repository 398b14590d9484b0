"""Speed, each figure beside its baseline from the same run. docs/performance.md has the results."""

ROWS = {
    "start": "commands:starting",
    "cold": "commands:identifying",
    "sheet": "library:reading_a_sheet",
    "import": "commands:importing",
    "finding": "library:finding",
    "add": "commands:adding_small",
    "add-large": "commands:adding_large",
    "finetune": "library:against_finetuning",
    "tasks": "commands:adding_task_after_task",
    "page": "browser:one_page",
    "phone": "browser:on_a_slow_link",
    "collection": "commands:learning_many",
    "app": "browser:in_a_browser",
    "records": "browser:among_many_records",
    "grow": "commands:adding_a_few",
    "training": "library:training",
    "step": "steps:against_timm",
    "scoring": "library:scoring",
}
"""Each names a function in this package that takes a `Bench` and yields `Figure`s."""
