"""Protocols only read listings, so the folders of the true shape need only empty files."""

from dataclasses import replace

import pytest

from tests.unic.evaluation.test_holdout import retaken
from tests.unic.intake.builders import folder
from unic import UnicError
from unic.benchmark import protocols
from unic.benchmark.datasets import Dataset, Splitter, read_dataset

STAGES = ["R1", "R3", "R4", "R5", "R6"]


def write_ufg(root, cultivars, train, test):
    (root / "anno").mkdir(parents=True)
    for split, each in (("train", train), ("test", test)):
        labels = range(1, cultivars + 1)
        lines = [f"{split} {label}_{n}.png {label}\n" for label in labels for n in range(each)]
        (root / "anno" / f"{split}.txt").write_text("".join(lines))
        (root / "images").mkdir(exist_ok=True)
        for line in lines:
            (root / "images" / line.rsplit(maxsplit=1)[0]).touch()


@pytest.fixture(scope="module")
def ufg(tmp_path_factory):
    root = tmp_path_factory.mktemp("ufg")
    write_ufg(root / "SoyGene", 1110, 1, 1)
    write_ufg(root / "SoyGlobal", 1938, 1, 1)
    for stage in STAGES:
        write_ufg(root / "SoyAgeing" / stage, 198, 2, 1)
    return root


def tasks_of(protocol, folder):
    dataset = protocols.read_for(protocol, folder)
    return protocols.sequence(protocol, dataset, protocols.class_order(dataset, None))


def shape(task):
    assert {(p.cultivar, p.stage) for p in task.train} == {(p.cultivar, p.stage) for p in task.test}
    return len(task.cultivars), task.stages


@pytest.mark.parametrize(
    ("name", "sizes"), [("SoyGene", [222] * 5), ("SoyGlobal", [216] * 8 + [210])]
)
def test_the_vc_protocols(ufg, name, sizes):
    tasks = tasks_of(f"{name}-C", ufg / name)
    assert [shape(task) for task in tasks] == [(size, []) for size in sizes]
    assert [int(c) for task in tasks for c in task.cultivars] == list(range(1, sum(sizes) + 1))
    assert tasks[0].test[0].path == ufg / name / "images" / "test 1_0.png"


def test_soyageing(ufg):
    tasks = tasks_of("SoyAgeing-C", ufg / "SoyAgeing")
    assert [shape(task) for task in tasks] == [(198, [stage]) for stage in STAGES]
    assert {(len(task.train), len(task.test)) for task in tasks} == {(396, 198)}


def test_uniufg_alternates_two_sets_whose_labels_do_not_collide(ufg):
    tasks = tasks_of("UniUFG-C", ufg)
    assert [shape(task) for task in tasks[::2]] == [(222, [])] * 3
    assert [shape(task) for task in tasks[1::2]] == [(198, [stage]) for stage in STAGES[:3]]
    assert len({name for task in tasks for name in task.cultivars}) == 3 * 222 + 198


@pytest.mark.parametrize(
    ("protocol", "message"),
    [("SoyGene-C", "1110 cultivars; this folder has 1938"), ("SoyAgeing-C", "needs R1, R3")],
)
def test_a_named_protocol_refuses_a_folder_of_another_shape(ufg, protocol, message):
    with pytest.raises(UnicError, match=message):
        tasks_of(protocol, ufg / "SoyGlobal")


@pytest.fixture
def staged_set(grow, tiny):
    photos = grow(range(4)) + grow(range(4), stage=1)
    return Splitter(tiny).tested(Dataset(photos, []))


@pytest.mark.parametrize(
    ("protocol", "options", "expected"),
    [
        ("vc", {"count": 3}, ["AB R1+R2", "C R1+R2", "D R1+R2"]),
        ("hc", {}, ["ABCD R1", "ABCD R2"]),
        ("hc", {"stages": ["R2", "R1"]}, ["ABCD R2", "ABCD R1"]),
        ("unified", {}, ["AB R1", "CD R1", "AB R2", "CD R2"]),
    ],
)
def test_protocols_for_any_folder(staged_set, protocol, options, expected):
    tasks = protocols.sequence(protocol, staged_set, staged_set.cultivars, **options)
    told = ["".join(c[-1] for c in task.cultivars) + " " + "+".join(task.stages) for task in tasks]
    assert told == expected


def test_impossible_tasks_are_refused(staged_set):
    order = staged_set.cultivars
    with pytest.raises(UnicError, match="4 cultivars cannot make 5 tasks"):
        protocols.sequence("vc", staged_set, order)
    with pytest.raises(UnicError, match="--tasks is for"):
        protocols.sequence("hc", staged_set, order, count=2)
    with pytest.raises(UnicError, match="--stages is for"):
        protocols.sequence("vc", staged_set, order, count=2, stages=["R1"])
    with pytest.raises(UnicError, match="Task 2 has no test photos"):
        protocols.sequence("vc", replace(staged_set, test=staged_set.test[:1]), order, 2)


def test_a_made_split_keeps_each_plant_on_one_side(staged_set):
    train, test = ({p.plant for p in photos} for photos in (staged_set.train, staged_set.test))
    assert (len(train), len(test), train & test) == (8, 4, set())


def test_seed_1993_gives_the_class_order_of_the_literature(tmp_path):
    write_ufg(tmp_path, 100, 1, 1)
    order = protocols.class_order(read_dataset(tmp_path), "1993")
    assert [int(name) - 1 for name in order[:8]] == [68, 56, 78, 8, 23, 84, 90, 65]


def test_a_class_order_from_a_file_must_name_each_cultivar_once(staged_set, tmp_path):
    file, names = tmp_path / "order.txt", staged_set.cultivars[::-1]
    file.write_text("\n".join(names) + "\n\n")
    assert protocols.class_order(staged_set, str(file)) == names
    for listed, culprit in ((names[1:], names[0]), (names + names[:1], "a repeated name")):
        file.write_text("\n".join(listed))
        with pytest.raises(UnicError, match=f"Check {culprit}"):
            protocols.class_order(staged_set, str(file))


def test_a_sheet_gives_stages_plants_and_splits(tmp_path):
    rows = "file,cultivar,stage,plant,split\na.jpg,Ak,R1,p1,train\nb.jpg,Ak,,p2,test\n"
    folder(tmp_path, "a.jpg", "b.jpg", files={"labels.csv": rows})
    [train], [test] = vars(read_dataset(tmp_path)).values()
    assert (train.path, train.stage, train.plant) == (tmp_path / "a.jpg", "R1", "p1")
    assert (test.cultivar, test.stage, test.plant) == ("Ak", None, "p2")


def test_splits_are_read_as_an_import_reads_them(tmp_path):
    names = [f"{split}/{cultivar}/1.jpg" for split in ("Train", "val", "Test") for cultivar in "AB"]
    dataset = read_dataset(folder(tmp_path, *names))
    assert [{p.path.parts[-3] for p in side} for side in vars(dataset).values()] == [
        {"Train", "val"},
        {"Test"},
    ]


def test_no_split_parts_near_duplicates(grow, tiny, tmp_path):
    photos = [replace(photo, plant=None) for photo in grow(range(3))]
    twins = {photo: retaken(photo, tmp_path) for photo in photos}
    splitter, everything = Splitter(tiny), Dataset([*photos, *twins.values()], [])
    test = splitter.tested(everything).test
    assert (len(test), {twins[photo] for photo in test if photo in twins} <= set(test)) == (
        12,
        True,
    )
    assert set(splitter.apart(everything.train[1:], photos[:1])) == set(everything.train) - {
        photos[0],
        twins[photos[0]],
    }


def test_thinning_draws_by_seed_and_keeps_the_test_photos(grow):
    dataset = Dataset(grow([0, 1]), grow([0, 1], [20]))
    (one, spare), (other, _) = dataset.thinned(2, seed=0), dataset.thinned(2, seed=1)
    assert (len(one.train), one.test) == (4, dataset.test)
    assert {*one.train, *spare} == set(dataset.train)
    assert one == dataset.thinned(2, seed=0)[0] != other
