"""Which runs a paper's tables ask for. Nothing is trained."""

import pytest

from tests.unic.benchmark.test_protocols import STAGES, write_ufg
from unic import UnicError
from unic.benchmark import methods
from unic.benchmark.papers import facet_paper, unic_paper
from unic.benchmark.papers.plan import Plan, Request
from unic.samples import write_leaves


def unic_plan(data, **options):
    return Plan(Request(unic_paper.PAPER, data, **options))


def resolved(experiment):
    return methods.learner_of(experiment.method).configure(experiment.settings)


def headings(plan):
    return [column.heading for column in plan.paper.columns]


def test_sets_of_the_true_shape_give_the_tables_that_they_allow(tmp_path):
    write_ufg(tmp_path / "soy_gene", 1110, 1, 1)
    write_ufg(tmp_path / "SoyGlobal", 12, 1, 1)
    plan = unic_plan(tmp_path)
    assert headings(plan) == ["SoyGene-C"]
    assert [table.number for table in plan.paper.tables] == [1, 2, 3, 4, 5]
    assert "1938 cultivars; this folder has 12" in plan.left_out[0]
    assert plan.left_out[2] == "Left out UniUFG-C: There is no folder SoyAgeing."
    for stage in STAGES:
        write_ufg(tmp_path / "SoyAgeing" / stage, 198, 1, 1)
    unified = unic_plan(tmp_path, tables=[6]).experiments[-1]
    assert [len(task.cultivars) for task in unified.tasks] == [222, 198] * 3


def test_facets_rivals_take_its_backbone_and_its_order(tmp_path):
    for name in (f"{split}/{number}/a.png" for split in ("train", "test") for number in range(100)):
        (tmp_path / "cifar100" / name).parent.mkdir(parents=True)
        (tmp_path / "cifar100" / name).touch()
    plan = Plan(Request(facet_paper.PAPER, tmp_path))
    assert headings(plan) == ["CIFAR-100, 10 tasks", "CIFAR-100, 20 tasks"]
    networks = {(resolved(one).backbone, resolved(one).image_size) for one in plan.experiments}
    assert networks == {("vit_base_patch16_224.augreg_in21k", 224)}
    assert plan.experiments[-1].tasks[0].cultivars == ["8", "23", "56", "68", "78"]


@pytest.mark.parametrize("preset", methods.PRESETS)
@pytest.mark.parametrize("module", [unic_paper, facet_paper])
def test_every_row_runs_as_its_heading_says(module, preset, ufg, pilot, shrunken):
    plan = Plan(Request(module.PAPER, ufg if module is unic_paper else pilot, preset))
    for table in plan.paper.tables:
        for column in table.columns:
            cells = [(row, one) for row in table.rows for one in plan.cell(row, column)]
            for row, experiment in cells:
                assert row.settings.items() <= vars(resolved(experiment)).items()
            distinct = {(one.method.learner, one.method.joint, resolved(one)) for _, one in cells}
            assert len(distinct) == len(cells)


def test_a_setting_goes_to_the_methods_that_leave_it_open(ufg, shrunken):
    plan = unic_plan(ufg / "SoyGene", tables=[1], settings={"prompts": "10"})
    prompts = {one.name: getattr(resolved(one), "prompts", None) for one in plan.experiments}
    assert (prompts["unic-v prompts=10"], prompts["l2p++"], prompts["l2p"]) == (10, 4, None)


def test_a_set_of_ones_own_takes_the_general_protocols(tiny, tmp_path):
    write_leaves(tmp_path / "vine" / "R1", range(5), range(3), size=64)
    plan = unic_plan(tmp_path / "vine", settings=tiny)
    assert headings(plan) == ["vine, vc"] and "two stages" in plan.left_out[0]
    write_leaves(tmp_path / "vine" / "R2", range(5), range(3), stage=1, size=64)
    plan = unic_plan(tmp_path / "vine", settings=tiny)
    assert headings(plan) == ["vine, vc", "vine, hc", "vine, unified"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tables": [7]}, "no table 7. Give 1, 2, 3, 4, 5, 6"),
        ({"tables": [6]}, "allows none(.|\n)*no folder SoyAgeing"),
        ({"settings": {"epoch": "1"}}, "has a setting 'epoch'"),
        ({"settings": {"epochs": "0"}}, "epochs should be"),
        ({"settings": {"momentum": "0.5"}}, "momentum, which table 6 varies"),
        ({"settings": {"seed": "1"}}, "seed, which --seeds varies"),
    ],
)
def test_a_mistake_is_refused_before_anything_runs(options, message, ufg, shrunken):
    with pytest.raises(UnicError, match=message):
        unic_plan(ufg / "SoyGene", **options)


def test_a_folder_without_data_is_named(tmp_path):
    with pytest.raises(UnicError, match="absent is not a folder"):
        unic_plan(tmp_path / "absent")
    with pytest.raises(UnicError, match="allows none"):
        unic_plan(tmp_path)
