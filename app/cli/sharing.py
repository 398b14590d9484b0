"""The verbs that move models: export, import, pull, push and merge."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli import common
from app.cli.common import open_collection, open_home, print_table, say, show
from app.display import listings, words
from unic.errors import UnicError
from unic.names import some
from unic.progress import terminal

verbs = typer.Typer()
Thumbnails = Annotated[bool, typer.Option("--thumbnails", help="Add reference thumbnails.")]
Backbone = Annotated[bool, typer.Option("--backbone", help="Add the backbone, for offline use.")]
Traits = Annotated[
    list[str] | None, typer.Option("--trait", help="Add this part of the records; repeatable.")
]


@verbs.command()
def export(
    file: Path,
    version: common.Version = None,
    thumbnails: Thumbnails = False,
    backbone: Backbone = False,
    traits: Traits = None,
    collection: common.Collection = None,
) -> None:
    """Write a model as one bundle file, without its photos."""
    from app.workflows.keeping import share
    from app.workflows.keeping.share import Packing

    packing = Packing(version, thumbnails, backbone, traits or ())
    share.export(*open_collection(collection), file, packing)
    show(f"Wrote {file} ({words.size(file.stat().st_size)}).")


@verbs.command("import")
def import_(file: Path, collection: common.Collection = None) -> None:
    """Make a bundle the collection's model. It can go on learning."""
    _bring_in(file, collection)


@verbs.command()
def pull(
    address: Annotated[str | None, typer.Argument(metavar="[OWNER/NAME[@REVISION]]")] = None,
    collection: common.Collection = None,
) -> None:
    """Fetch a model from the Hugging Face Hub, as `import` does from a file; or list them."""
    from app.workflows.keeping import share

    if address is not None:
        _bring_in(share.on_the_hub(address), collection)
    elif collection is not None:
        raise UnicError("Name the model to pull into that collection. `unic pull` lists them.")
    elif found := share.published():
        print_table(listings.HEADER, map(listings.row, found))
        say(listings.CAVEAT, "Fetch one with `unic pull OWNER/NAME`.")
    else:
        show(listings.NONE)


@verbs.command()
def push(
    repository: Annotated[str, typer.Argument(metavar="OWNER/NAME")],
    public: Annotated[bool, typer.Option("--public", help="Let anyone see it.")] = False,
    crop: Annotated[str | None, typer.Option(help="By default, the collection's name.")] = None,
    version: common.Version = None,
    thumbnails: Thumbnails = False,
    backbone: Backbone = False,
    traits: Traits = None,
    yes: common.Yes = False,
    collection: common.Collection = None,
) -> None:
    """Publish a model on the Hugging Face Hub, privately unless told otherwise."""
    from app.workflows.keeping import share
    from app.workflows.keeping.share import Packing

    home, id = open_collection(collection)
    crop = share.crop_of(home, id) if crop is None else crop
    packing = Packing(version, thumbnails, backbone, traits or (), crop)
    files = share.outgoing(home, id, packing)
    say(*(f"{name} ({words.size(size)})" for name, size in files.items()), share.DISCLOSED)
    say(f"Its card gives the crop as “{crop}”." if crop else "Its card names no crop: see --crop.")
    common.confirm(f"Send these to {repository}, {'in public' if public else 'privately'}?", yes)
    show(share.push(home, id, repository, packing, private=not public))


@verbs.command()
def merge(
    source: Annotated[str, typer.Argument(help="A bundle, or hf://OWNER/NAME.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the preview.")] = False,
    collection: common.Collection = None,
) -> None:
    """Join another station's instant model to this one. The present version is kept."""
    from app.workflows.keeping import model_merge

    home, id = open_collection(collection)
    with terminal() as progress:
        prepared = model_merge.prepare(home, id, source, progress)
    names = [*prepared.matching.items(), *((name, "(new)") for name in prepared.new)]
    print_table(["Their cultivar", "Ours"], names)
    say(*prepared.warnings)
    if not dry_run:
        version = model_merge.carry_out(home, id, prepared)
        show(f"{version.name} is active, and knows {len(version.cultivars):,} cultivars.")


def _bring_in(source: str | Path, name: str | None) -> None:
    from app.workflows import browse, collections
    from app.workflows.keeping import share

    home = open_home()
    found = collections.find(home, name)
    name = found.name if found else collections.DEFAULT_NAME if name is None else name
    with terminal() as progress:
        overview = browse.overview(home, share.bring_in(home, name, source, progress, warn=show))
    show(f"“{name}” now knows {some((one.name for one in overview.cultivars), 10)}.")
    if overview.plan.needed:
        show("Run `unic train` to teach the imported model this collection's own tasks.")
