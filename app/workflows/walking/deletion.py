"""Deleting a walk. Its saved results stay, and so do the photos that were approved."""

from collections.abc import Collection

from app.home import Home
from app.records import leftovers
from app.records.queries import owned
from app.workflows.walking import results, walks
from storage.schema import Filing, Walk
from unic.errors import UnicError


def delete_walk(
    home: Home, collection: int, walk: int, shown: Collection[int] | None = None
) -> None:
    """If the shots that were `shown` are given, it must have no other."""
    with home.files_lock():
        with home.db.write() as session:
            walked = walks.load(home, session, owned(session, Walk, collection, walk))
            if shown is not None and {shot.id for shot in walked.shots}.difference(shown):
                raise UnicError(
                    "More shots have come since this walk was shown, so nothing was deleted. "
                    "Look again."
                )
            for filing, why in results.standing(walked).outdated.items():
                session.get_one(Filing, filing).outdated = why
            walks.delete_shots(session, collection, walked.shots)
            session.delete(walked.walk)
        leftovers.sweep_photos(home)
