"""The verbs of the accessions' records: find, record, passport and traits."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from app.cli import asking, common
from app.cli.common import open_collection, print_json, print_table, show, trait_values
from app.cli.correcting import correct, offer_undo

verbs = typer.Typer()


@verbs.command()
def find(text: str, as_json: common.Json = False, collection: common.Collection = None) -> None:
    """Find accessions by a name, a synonym, a number or any other part of their records."""
    from app.workflows import browse

    found = browse.catalogue(*open_collection(collection)).search(text)
    if as_json:
        print_json([{"cultivar": name, "by": place} for name, place in found.items()])
    elif found:
        print_table(["Cultivar", "Found by"], found.items())
    else:
        show("No cultivar found.")


@verbs.command()
def record(
    cultivar: str,
    values: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="TRAIT=VALUE", help="With no value, remove it; repeatable."),
    ] = None,
    synonym: Annotated[list[str] | None, typer.Option(help="Another name; repeatable.")] = None,
    as_json: common.Json = False,
    collection: common.Collection = None,
) -> None:
    """Show an accession's record, or change it."""
    from app.workflows import browse
    from app.workflows.correcting import passports

    home, id = open_collection(collection)
    if values or synonym:
        effect = passports.edit(home, id, cultivar, trait_values(values), synonym or ())
        common.say(effect)
        offer_undo(effect)
    name, found = browse.record(home, id, cultivar)
    if as_json:
        print_json({"cultivar": name, "traits": found.traits, "synonyms": found.synonyms})
        return
    synonyms = [("Also called", other) for other in found.synonyms]
    print_table(["Cultivar", name], [*found.traits.items(), *synonyms])


@verbs.command()
def passport(
    sheet: Path,
    roles: asking.Roles = None,
    encoding: asking.Encoding = None,
    collection: common.Collection = None,
) -> None:
    """Load records from a sheet with a row for each accession. It needs no photos."""
    from app.workflows.correcting import passports
    from unic.intake import Options

    options = Options(roles=asking.roles(roles), encoding=encoding)
    offer_undo(asking.settled(partial(correct, passports.load, collection, sheet), options))


@verbs.command()
def traits(
    in_the_field: Annotated[
        list[str] | None, typer.Option("--field", help="One that a phone may be sent; repeatable.")
    ] = None,
    no_field: Annotated[bool, typer.Option("--no-field", help="Send a phone none.")] = False,
    collection: common.Collection = None,
) -> None:
    """List the recorded traits, or say which of them can be seen in the field."""
    from app.workflows import browse
    from app.workflows.correcting import passports
    from unic.names import some

    home, id = open_collection(collection)
    if in_the_field or no_field:
        passports.show_in_the_field(home, id, in_the_field or ())
    found = browse.catalogue(home, id)
    rows = [
        (heading, "yes" if heading in found.field_traits else "no", some(found.states(heading)))
        for heading in found.headings
    ]
    print_table(["Trait", "In the field", "Values"], rows)
