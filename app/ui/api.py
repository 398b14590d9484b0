"""The endpoints for programs. They answer as `unic identify` and `unic verify` do with --json."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import gradio as gr

from app import errors
from app.ui.site import Site
from app.workflows import collections
from app.workflows.answering import identify as identifying
from app.workflows.answering import verify as verifying
from app.workflows.teaching import preview
from unic.errors import UnicError
from unic.files.staging import scratch
from unic.intake import Options


def add_endpoints(site: Site) -> None:
    home = site.home

    def identify(
        photos: list[str] | None = None,
        collection: str = "",
        one_plant: bool = False,
        among: list[str] | None = None,
    ) -> list[dict[str, Any]]:
        """Name the cultivar in each photo, with a verdict and probabilities.

        Args:
            photos: The photos.
            collection: Its name; needed only if there are several.
            one_plant: Also combine the photos into one answer, given as `plant`.
            among: The only cultivars that may be the answer.
        """
        with _explained():
            id = collections.require(home, collection or None).id
            files = [(Path(photo).name, Path(photo)) for photo in photos or []]
            found = identifying.identify(home, id, files, among or (), one_plant, keep=True)
            return found.as_json()

    def verify(
        files: list[str] | None = None,
        collection: str = "",
        cultivar: str = "",
        stage: str = "",
        roles: dict[str, str] | None = None,
        encoding: str = "",
    ) -> list[dict[str, Any]]:
        """Check claimed names against the model, plant by plant, the most doubtful first.

        Args:
            files: One ZIP in any layout that import accepts, or photos and their label sheet.
            collection: Its name; needed only if there are several.
            cultivar: The name claimed for all of the photos, if the files give none.
            stage: The growth stage of all of the photos.
            roles: A role for some of the facts, by their names, as `--as` gives them.
            encoding: That of a sheet or ZIP that is not Unicode.
        """
        with _explained(), scratch() as folder:
            id = collections.require(home, collection or None).id
            named = {Path(file).name: Path(file) for file in files or []}
            if len(named) < len(files or []):
                raise UnicError("Two files have the same name. Send their folders as a ZIP.")
            options = Options(cultivar, stage, roles=roles or {}, encoding=encoding)
            claims = preview.read(home, id, named, folder, options)
            return verifying.verify(home, id, claims).as_json()

    with gr.Group(visible=False):
        files, name, answer = gr.File(file_count="multiple"), gr.Textbox(""), gr.JSON()
        call = gr.Button().click
        call(identify, [files, name, gr.Checkbox(), gr.JSON()], answer, api_name="identify")
        labels = [gr.Textbox(""), gr.Textbox(""), gr.JSON(), gr.Textbox("")]
        call(verify, [files, name, *labels], answer, api_name="verify")


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise gr.Error(errors.explain(error), print_exception=False) from error
