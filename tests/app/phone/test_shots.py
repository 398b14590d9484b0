"""Where shots end up when the laptop changes while a phone holds them."""

import base64
import json

import pytest

from app.workflows import collections
from app.workflows.answering import history
from app.workflows.correcting import curate, undo_stack
from app.workflows.keeping import backup, doctor, restoration
from app.workflows.walking import deletion, review, sheets, shot_files, shots, walks
from storage.schema import Cultivar, Stage
from tests.app.phone.handset import Laptop, add_sheet
from tests.app.station import A, B, C, D, Station
from unic.errors import UnicError


@pytest.fixture
def holding(field, leaf):
    """A phone that is out of reach, with a shot of plot 2."""
    phone = field.phone("collect")
    phone.is_offline = True
    phone.shoot(1, leaf(B))
    phone.is_offline = False
    return phone


@pytest.fixture
def elsewhere(other, leaves, tmp_path):
    """Another home, whose collection and sheet have the same names and ids."""
    other.add(leaves(range(3), [0]))
    add_sheet(other, tmp_path, [(1, C), (2, A), (3, B)])
    return other


def nothing_came(station):
    return not walks.every(*station.at) and not shots.unplaced(*station.at)


def test_another_home_at_the_same_address_gets_no_shot(field, holding, elsewhere):
    holding.scan(laptop := Laptop(elsewhere.home), laptop.show_code(elsewhere.id))
    assert nothing_came(elsewhere) and len(holding.unplaced) == 1
    holding.scan(field.laptop, field.token)
    assert field.placed == [("2", B)]


def test_another_backup_ends_the_code_and_gets_no_shot(field, taught, holding, elsewhere, tmp_path):
    backup.backup(elsewhere.home, tmp_path / "other.zip")
    restoration.restore(field.home, tmp_path / "other.zip")
    assert field.laptop.ask(field.token, "sheets").status_code == 403
    holding.scan(field.laptop, field.laptop.show_code(taught.id))
    assert nothing_came(taught) and len(holding.unplaced) == 1


def test_a_shot_that_an_older_backup_lacks_is_sent_again(field, leaf, tmp_path):
    backup.backup(field.home, tmp_path / "earlier.zip")
    (phone := field.phone("collect", "R1")).shoot(1, leaf(B))
    restoration.restore(field.home, tmp_path / "earlier.zip")
    phone.exchange()
    assert (field.placed, field.walked.stage) == ([("2", B)], "R1")


def test_a_moved_shot_is_sent_again_to_where_it_was_moved(field, leaf, tmp_path):
    backup.backup(field.home, tmp_path / "earlier.zip")
    shot = (phone := field.phone("verify")).shoot(0, leaf(B))
    walk = walks.begin(
        *field.at, walks.Outset(sheet=field.sheet.uid, purpose="collect", stage="R1")
    )
    shots.move(*field.at, shot.key, walk, "2")
    phone.exchange()
    restoration.restore(field.home, tmp_path / "earlier.zip")
    phone.exchange()
    assert (field.placed, field.walked.heading) == ([("2", B)], "Collecting: North, R1")


@pytest.mark.parametrize(
    ("name", "outset", "how"),
    [
        ("South", {"purpose": "collect"}, "in “North”, not in “South”"),
        ("North", {"purpose": "collect", "stage": "R5"}, "at no stage, not at R5"),
        ("North", {"purpose": "verify"}, "to collect, not to verify"),
    ],
)
def test_a_shot_of_another_trial_stage_or_purpose_moves_only_if_agreed(
    field, taught, holding, tmp_path, name, outset, how
):
    sheets.remove(*field.at, field.sheet.id)
    new = add_sheet(taught, tmp_path, [(2, B)], name)
    walk = walks.begin(*field.at, walks.Outset(sheet=new.uid, **outset))
    holding.exchange()
    assert shots.move_agreeing(*field.at, walk) == 0
    otherwise = shots.taken_otherwise(*field.at, walk)
    assert list(otherwise.values()) == [how]
    assert shots.move_agreeing(*field.at, walk, otherwise) == 1


def test_a_walk_is_not_deleted_with_a_shot_that_was_not_shown(field, holding):
    shown = field.walked
    holding.exchange()
    with pytest.raises(UnicError, match="nothing was deleted"):
        deletion.delete_walk(*field.at, shown.walk.id, [shot.id for shot in shown.shots])
    assert field.placed == [("2", B)]


def test_an_identify_shot_waits_for_its_own_collection(field, taught, leaves, leaf):
    (second := Station(taught.home, taught.settings, "Second")).add(leaves([3]))
    phone = field.phone()
    phone.is_offline = True
    shot = phone.identify("plant", leaf(A))
    phone.is_offline = False
    phone.scan(field.laptop, field.laptop.show_code(second.id))
    query = {"key": shot.key, "plant": "plant", "collection": shot.collection}
    assert "another collection" in phone.ask("identify", query, content=shot.photo).text
    assert (phone.unplaced, history.recent(*taught.at, 9)) == ([shot], [])
    phone.scan(field.laptop, field.laptop.show_code(taught.id))
    assert len(history.recent(*taught.at, 9)) == 1


@pytest.mark.parametrize(
    "wrong",
    [{"plot": "2"}, {"place": 1}, {"place": 9}, {"cultivar": 99}, {"purpose": "verify"}],
    ids=str,
)
def test_a_shot_whose_claim_does_not_agree_is_unplaced(field, leaf, wrong):
    phone = field.phone("collect")
    phone.ask("shot", phone.claim(0) | wrong | {"key": "k"}, content=leaf(A).read_bytes())
    assert (field.placed, len(shots.unplaced(*field.at))) == ([], 1)


def test_a_replaced_sheets_shots_are_unplaced_until_a_person_moves_them(
    field, taught, holding, leaf, tmp_path
):
    holding.is_offline = True
    retagged, unwanted = holding.shoot(0, leaf(A)), holding.shoot(2, leaf(C))
    holding.is_offline = False
    sheets.remove(*field.at, field.sheet.id)
    new = add_sheet(taught, tmp_path, [(2, B), (1, C), (4, A)])
    holding.exchange()
    assert (field.placed, len(holding.unplaced), holding.refusals) == ([], 3, [])

    walk = walks.begin(*field.at, walks.Outset(sheet=new.uid, purpose="collect"))
    assert shots.move_agreeing(*field.at, walk) == 1
    with pytest.raises(UnicError, match="has no plot “9”"):
        shots.move(*field.at, retagged.key, walk, "9")
    shots.move(*field.at, retagged.key, walk, " 4 ")
    shots.remove(*field.at, unwanted.key)
    holding.exchange()
    assert (field.placed, holding.unplaced, len(holding.shots)) == ([("2", B), ("4", A)], [], 2)


def test_a_plots_name_that_two_trials_share_must_be_given_in_full(taught, tmp_path):
    rows = [(1, A, "Hill"), (1, B, "Vale")]
    sheet = add_sheet(taught, tmp_path, rows, header="plot,cultivar,trial")
    with pytest.raises(UnicError, match=f"“1, Vale, {B}”"):
        sheet.place_of("1")
    assert sheet.title_of(sheet.place_of(f"1, vale, {B}")) == "1 (Vale)"


def test_tags_and_stages_follow_their_own_through_renames(field, taught, holding, leaf):
    (phone := field.phone("collect", "V3")).shoot(0, leaf(A))
    for table, old, new in [(Cultivar, A, "Williams"), (Cultivar, B, A), (Stage, "V3", "V4")]:
        curate.rename(*field.at, table, old, new)
    holding.exchange()
    phone.exchange()
    assert [plot["tag"] for plot in phone.sheets[0]["plots"]] == ["Williams", A, C]
    assert field.placed == [("2", A), ("1", "Williams")]
    assert walks.every(*field.at)[0].stage == "V4"


def test_a_cultivar_may_take_a_tags_name_unless_a_sheet_has_both(taught, tmp_path):
    add_sheet(taught, tmp_path, [(1, A), (2, "Williams")])
    with pytest.raises(UnicError, match="is taken"):
        curate.rename(*taught.at, Cultivar, A, "Williams")
    assert "become this cultivar's" in str(curate.rename(*taught.at, Cultivar, B, "Williams"))
    curate.rename(*taught.at, Cultivar, "Williams", D)
    assert [plot.tag for plot in sheets.every(*taught.at)[0].plots] == [A, D]
    for _ in range(2):
        undo_stack.undo(*taught.at)
    assert [plot.tag for plot in sheets.every(*taught.at)[0].plots] == [A, "Williams"]


def test_a_stage_may_take_a_name_that_only_a_walk_has(field):
    field.phone("collect", "R1")
    curate.rename(*field.at, Stage, "V3", "R1")
    assert field.walked.stage == "R1"


def test_the_second_phone_chooses_the_walk_and_sees_what_the_first_has_done(field, leaf):
    field.phone("collect", "R3").shoot(0, leaf(A))
    second = field.phone()
    [listed] = second.known["walks"]
    second.choose(listed)
    second.shoot(1, leaf(B))
    assert (listed["stage"], listed["done"], list(second.known["plots"])) == ("R3", 1, ["0", "1"])
    assert (field.walked.stage, field.placed) == ("R3", [("1", A), ("2", B)])


def test_walks_that_were_begun_apart_are_joined_and_both_phones_go_on(field, holding, leaf):
    field.phone("collect", "R3").shoot(0, leaf(A))
    holding.exchange()
    stays, goes = walks.every(*field.at)
    walks.join(*field.at, goes.walk.id, stays.walk.id)
    holding.shoot(2, leaf(C))
    assert (field.walked.stage, field.placed) == ("R3", [("1", A), ("2", B), ("3", C)])
    assert len(holding.known["plots"]) == 3


def test_a_removed_shot_does_not_come_back(field, leaf):
    """A second tab may send a shot before, or after, the first has removed it."""
    phone = field.phone("collect")
    sent = phone.shoot(0, leaf(A))
    for key in (sent.key, "on-its-way"):
        phone.ask("remove", {"key": key}).raise_for_status()
        again = phone.ask("shot", sent.query | {"key": key}, content=sent.photo)
        assert again.json()["fate"]["state"] == "removed"
    phone.exchange()
    assert (field.placed, phone.shots) == ([], [])


def test_a_lost_shot_is_named_and_the_phone_mends_it(field, leaf, tmp_path):
    (phone := field.phone("collect")).shoot(1, leaf(B))
    field.home.photos.path(field.walked.shots[0].checksum).unlink()
    [check] = (one for one in doctor.examine(field.home) if one.subject == "Photos")
    assert check.remedy and "shot of plot 2, North" in check.finding
    with pytest.raises(backup.Incomplete, match="shot of plot 2, North"):
        backup.backup(field.home, tmp_path / "backup.zip")
    phone.exchange()
    backup.backup(field.home, tmp_path / "backup.zip")


def test_a_file_of_shots_is_taken_in_once_and_each_goes_to_its_own(field, holding, tmp_path):
    [shot] = holding.shots
    photo = base64.b64encode(shot.photo).decode()
    own = {"route": "shot", "key": shot.key, "collection": shot.collection, "claim": shot.query}
    stranger = own | {"key": "b", "collection": "gone", "claim": shot.query | {"sheet": "gone"}}
    lines = [json.dumps(one | {"photo": photo}) for one in (own, stranger)]
    file = tmp_path / "shots.jsonl"
    file.write_text("\n".join([shot_files.HEADER.decode(), *lines, lines[0][:-99]]))
    for _ in range(2):
        said = shot_files.take_in(*field.at, file.name, file)
    holding.exchange()
    assert "1 shot placed, 1 shot unplaced. Left out: line 4 is damaged" in said
    assert (field.placed, len(shots.unplaced(*field.at))) == ([("2", B)], 1)
    with pytest.raises(UnicError, match="not a file of shots"):
        shot_files.take_in(*field.at, "North.csv", tmp_path / "North.csv")


def test_shots_outlast_a_mend_and_a_backup_and_go_with_their_walk(field, other, leaf, tmp_path):
    field.phone("collect", "v3").shoot(0, leaf(A))
    doctor.mend(field.home)
    backup.backup(field.home, tmp_path / "backup.zip")
    restoration.restore(other.home, tmp_path / "backup.zip")
    [walked] = review.waiting(*other.at)
    [entry] = review.of(walked).found.entries
    assert (entry.cultivar, entry.stage, entry.path.read_bytes()) == (A, "V3", leaf(A).read_bytes())
    with pytest.raises(UnicError, match="has been walked"):
        sheets.remove(*other.at, field.sheet.id)
    deletion.delete_walk(*other.at, walked.walk.id)
    collections.remove(*field.at)
    assert not entry.path.exists() and not field.home.photos.path(entry.checksum).exists()
