"""The tables. A change here needs a migration in `migrations/versions`."""

import uuid
from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar

from sqlalchemy import JSON, ForeignKey, MetaData, TypeDecorator, UniqueConstraint
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def new_uid() -> str:
    return uuid.uuid4().hex


Id = Annotated[int, mapped_column(primary_key=True)]
Created = Annotated[datetime, mapped_column(default=now)]
Changed = Annotated[datetime, mapped_column(default=now, onupdate=now)]
Uid = Annotated[str, mapped_column(default=new_uid)]  # Unlike an id, no other home gives it out.
Flag = Annotated[bool, mapped_column(default=False)]
Count = Annotated[int, mapped_column(default=0)]
Owner = Annotated[int, mapped_column(ForeignKey("collections.id", ondelete="CASCADE"), index=True)]
Chosen = Annotated[dict[str, Any] | None, mapped_column(JSON(none_as_null=True))]  # by the user
_NEVER_REUSE_IDS = {"sqlite_autoincrement": True}  # Model files and job results hold ids.


class ById(TypeDecorator[dict[int, Any]]):
    """A dictionary whose keys are ids, which JSON holds as text."""

    impl, cache_ok = JSON, True

    def process_result_value(self, value: Any, dialect: Any) -> dict[int, Any]:
        return {int(id): item for id, item in value.items()}


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(column_0_label)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
        }
    )
    type_annotation_map: ClassVar = {dict[str, Any]: JSON, dict[int, Any]: ById, list[float]: JSON}


class Collection(Base):
    __tablename__ = "collections"
    __table_args__ = _NEVER_REUSE_IDS

    id: Mapped[Id]
    uid: Mapped[Uid]
    name: Mapped[str]
    key: Mapped[str] = mapped_column(unique=True)
    recipe: Mapped[dict[str, Any]]  # The method, settings and backbone of the next version.
    generated: Mapped[Flag]  # Its leaves are drawings.
    readings: Mapped[dict[str, Any] | None]  # The roles that were chosen, by an import's shape.
    dismissed: Mapped[list[str] | None] = mapped_column(JSON)  # Keys of the data check's findings.
    field_traits: Mapped[list[str] | None] = mapped_column(JSON)  # All that a phone may be sent.
    created: Mapped[Created]


class Cultivar(Base):
    """A name. An old or merged one stays, as a synonym of the row that `alias_of` names.

    A synonym that has been given up has a key that starts with a space, which no name's does.
    """

    __tablename__ = "cultivars"
    __table_args__ = (UniqueConstraint("collection_id", "key"), _NEVER_REUSE_IDS)

    id: Mapped[Id]
    collection_id: Mapped[Owner]
    name: Mapped[str]
    key: Mapped[str]
    alias_of: Mapped[int | None] = mapped_column(ForeignKey("cultivars.id"), index=True)
    variety: Mapped[int | None]  # Accessions that are one variety have the same number.
    traits: Mapped[dict[str, Any] | None]  # Its record: each value as text, by its heading.
    given_cultivar: Mapped[str | None]  # The name that a synonym came as a synonym of.


class Stage(Base):
    __tablename__ = "stages"
    __table_args__ = (UniqueConstraint("collection_id", "key"), _NEVER_REUSE_IDS)

    id: Mapped[Id]
    collection_id: Mapped[Owner]
    name: Mapped[str]
    key: Mapped[str]
    alias_of: Mapped[int | None] = mapped_column(ForeignKey("stages.id"))
    position: Mapped[int | None]  # Set once the user has reordered the stages.


class Task(Base):
    """Tasks are learned in the order of their ids. One whose photos are all removed is gone."""

    __tablename__ = "tasks"
    __table_args__ = _NEVER_REUSE_IDS

    id: Mapped[Id]
    collection_id: Mapped[Owner]
    name: Mapped[str]
    digest: Mapped[str] = mapped_column(default="")  # Of its photos and their labels.
    set_aside: Mapped[Flag]
    before_right: Mapped[Count]  # How the model did on its photos before learning them.
    before_total: Mapped[Count]
    created: Mapped[Created]


class Removal(Base):
    """One entry in the trash."""

    __tablename__ = "removals"
    __table_args__ = _NEVER_REUSE_IDS

    id: Mapped[Id]
    collection_id: Mapped[Owner]
    description: Mapped[str]
    created: Mapped[Created]
    lost: Mapped[bool] = mapped_column(server_default="0")  # Its files were missing, not unwanted.


class Change(Base):
    """An entry of the one history, which is in the order of the ids, and how to undo it."""

    __tablename__ = "changes"
    __table_args__ = _NEVER_REUSE_IDS

    id: Mapped[Id]
    collection_id: Mapped[Owner]
    description: Mapped[str]
    before: Mapped[dict[str, Any]]  # The rows that it changed, as docs/storage.md describes.
    # What it put in the trash. Once that is brought back or deleted, nothing is left to undo.
    removal_id: Mapped[int | None] = mapped_column(ForeignKey("removals.id", ondelete="CASCADE"))
    created: Mapped[Created]


class Leftover(Base):
    """A file that may be deleted unless a record names it. No other file ever is.

    One is noted before a new file is written, and along with the deletion of a file's record.
    """

    __tablename__ = "leftovers"

    kind: Mapped[str] = mapped_column(primary_key=True)  # "photo" or "version"
    name: Mapped[str] = mapped_column(primary_key=True)  # Its checksum, or its folder.


class Photo(Base):
    __tablename__ = "photos"
    __table_args__ = (UniqueConstraint("checksum", "collection_id"), _NEVER_REUSE_IDS)

    id: Mapped[Id]
    collection_id: Mapped[Owner]
    checksum: Mapped[str]
    name: Mapped[str]
    cultivar_id: Mapped[int] = mapped_column(ForeignKey("cultivars.id"), index=True)
    stage_id: Mapped[int | None] = mapped_column(ForeignKey("stages.id"))
    trial: Mapped[str]
    plant: Mapped[str | None]
    split: Mapped[str]  # "train", or "test", which belongs to no task and is never learned.
    task_id: Mapped[int | None] = mapped_column(ForeignKey("tasks.id"), index=True)
    removal_id: Mapped[int | None] = mapped_column(ForeignKey("removals.id"))
    outlines: Mapped[Chosen]
    scale: Mapped[float | None]  # Pixels a centimetre.
    columns: Mapped[dict[str, Any] | None]  # What its row said in the columns with no role.
    scan: Mapped[str | None] = mapped_column(index=True)  # The checksum of what it was cut from.
    # The names that it came with, which never change. Not known of photos from earlier formats.
    given_cultivar: Mapped[str | None]
    given_stage: Mapped[str | None]


class Version(Base):
    __tablename__ = "versions"
    __table_args__ = (UniqueConstraint("collection_id", "number"), _NEVER_REUSE_IDS)

    id: Mapped[Id]
    collection_id: Mapped[Owner]
    number: Mapped[int]
    active: Mapped[Flag]
    pinned: Mapped[Flag]
    folder: Mapped[str | None]  # None once its files have made way for newer versions.
    size: Mapped[int]
    parent_id: Mapped[int | None] = mapped_column(ForeignKey("versions.id"))  # Active before it.
    base_id: Mapped[int | None] = mapped_column(ForeignKey("versions.id"))  # The imported model.
    recipe: Mapped[dict[str, Any]]
    tasks: Mapped[dict[int, Any]]  # Task id: its digest when it was learned.
    cultivars: Mapped[dict[int, Any]]  # Cultivar id: the ids of the stages that it was taught at.
    accuracy: Mapped[dict[str, Any]] = mapped_column(default=dict)  # Task id: [right, total].
    measured: Mapped[Flag]  # Whether its results are complete, or still only a sample.
    outlook: Mapped[dict[str, Any] | None]  # What more photos would bring, once it is measured.
    note: Mapped[str] = mapped_column(default="")
    created: Mapped[Created]

    @property
    def name(self) -> str:
        return f"v{self.number}"


class Result(Base):
    """What a version said of a photo that it was not allowed to know."""

    __tablename__ = "results"

    version_id: Mapped[int] = mapped_column(
        ForeignKey("versions.id", ondelete="CASCADE"), primary_key=True
    )
    photo_id: Mapped[int] = mapped_column(
        ForeignKey("photos.id", ondelete="CASCADE"), primary_key=True, index=True
    )
    cultivar_id: Mapped[int]  # The photo's label at the time.
    predicted_id: Mapped[int]
    probability: Mapped[float]
    rank: Mapped[int]  # Of the label among the candidates, from 1.
    whole_plant: Mapped[bool]


class Job(Base):
    __tablename__ = "jobs"
    __table_args__ = _NEVER_REUSE_IDS

    id: Mapped[Id]
    collection_id: Mapped[Owner]
    kind: Mapped[str]
    arguments: Mapped[dict[str, Any]] = mapped_column(default=dict)
    # queued, running, then done, failed or cancelled
    state: Mapped[str] = mapped_column(default="queued", index=True)
    interruptions: Mapped[Count]  # In a row, with no progress between them.
    heading: Mapped[str] = mapped_column(default="")
    activity: Mapped[str] = mapped_column(default="")
    done: Mapped[Count]
    total: Mapped[Count]
    seconds_left: Mapped[float | None]
    losses: Mapped[list[float]] = mapped_column(default=list)
    outcome: Mapped[str] = mapped_column(default="")
    result: Mapped[dict[str, Any]] = mapped_column(default=dict)
    created: Mapped[Created]


class Identification(Base):
    __tablename__ = "identifications"
    __table_args__ = _NEVER_REUSE_IDS

    id: Mapped[Id]
    collection_id: Mapped[Owner]
    name: Mapped[str]
    checksum: Mapped[str] = mapped_column(index=True)
    path: Mapped[str | None]  # Where the photo lies, if it is not in the photo store.
    version: Mapped[str]
    verdict: Mapped[str]
    cultivar_id: Mapped[int] = mapped_column(ForeignKey("cultivars.id"))
    probability: Mapped[float]
    filed_as: Mapped[int | None] = mapped_column(ForeignKey("cultivars.id"))
    outlines: Mapped[Chosen]
    doubt: Mapped[dict[str, Any] | None]  # `shortlist` and `outside` as ids, and `problems`.
    created: Mapped[Created]


class Filing(Base):
    """A verification or the like, whole in itself: it keeps its own names and small pictures."""

    __tablename__ = "filings"
    __table_args__ = _NEVER_REUSE_IDS

    id: Mapped[Id]
    collection_id: Mapped[Owner]
    kind: Mapped[str]
    title: Mapped[str]
    summary: Mapped[str]
    content: Mapped[str] = mapped_column(deferred=True)  # JSON
    outdated: Mapped[str | None]  # Why it no longer spoke for its walk when that was deleted.
    created: Mapped[Created]


class TrialSheet(Base):
    """The plots of a trial that a phone can walk."""

    __tablename__ = "sheets"
    __table_args__ = _NEVER_REUSE_IDS

    id: Mapped[Id]
    uid: Mapped[Uid]
    collection_id: Mapped[Owner]
    name: Mapped[str]
    # In the sheet's order, each plot's name, trial and columns, and its cultivar's and stage's ids.
    plots: Mapped[list[dict[str, Any]]] = mapped_column(JSON)
    created: Mapped[Created]


class Walk(Base):
    """One round of a sheet's plots, to verify them or to collect their leaves."""

    __tablename__ = "walks"
    __table_args__ = _NEVER_REUSE_IDS

    id: Mapped[Id]
    uid: Mapped[Uid]
    joined: Mapped[list[str]] = mapped_column(JSON, default=list)  # Uids of walks it has taken in.
    collection_id: Mapped[Owner]
    sheet_id: Mapped[int] = mapped_column(ForeignKey("sheets.id", ondelete="CASCADE"))
    purpose: Mapped[str]  # "verify" or "collect"
    stage_id: Mapped[int | None] = mapped_column(ForeignKey("stages.id"))
    finished: Mapped[Flag]
    findings: Mapped[dict[int, Any]] = mapped_column(default=dict)  # By the plot's place.
    # Its saved results, the latest last. They may have been deleted since.
    filings: Mapped[list[int]] = mapped_column(JSON, default=list)
    judged: Mapped[dict[str, Any]] = mapped_column(default=dict)  # The latest one's shots, by key.
    created: Mapped[Created]
    changed: Mapped[Changed]


class Shot(Base):
    """A photo from a phone. One with no walk and plot is unplaced."""

    __tablename__ = "shots"
    __table_args__ = (UniqueConstraint("collection_id", "key"), _NEVER_REUSE_IDS)

    id: Mapped[Id]
    collection_id: Mapped[Owner]
    key: Mapped[str]  # The phone's name for it, however often it comes.
    claim: Mapped[dict[str, Any] | None]  # Where the phone said that it was taken.
    walk_id: Mapped[int | None] = mapped_column(
        ForeignKey("walks.id", ondelete="CASCADE"), index=True
    )
    plot: Mapped[int | None]  # Its place in the sheet.
    checksum: Mapped[str]
    outlines: Mapped[Chosen]
    problems: Mapped[list[str] | None] = mapped_column(JSON(none_as_null=True))  # Once examined.
    reviewed: Mapped[Flag]  # A collected shot waits until it is.
    created: Mapped[Created]
    changed: Mapped[Changed]


class RemovedShot(Base):
    """The key of a shot that a person removed, which a phone may yet send, or send again."""

    __tablename__ = "removed_shots"

    collection_id: Mapped[int] = mapped_column(
        ForeignKey("collections.id", ondelete="CASCADE"), primary_key=True
    )
    key: Mapped[str] = mapped_column(primary_key=True)
