import unic
from models.versions import VersionStore
from unic.encoder.cache import FeatureCache
from unic.samples import write_leaves


def test_the_copy_that_answers_is_not_the_one_that_goes_on_learning(tiny, tmp_path):
    for cultivar in (0, 1):
        write_leaves(tmp_path / str(cultivar), [cultivar], [0], size=64)
    learner = unic.create(**tiny)
    learner.learn(unic.Task.from_folder(tmp_path / "0"))
    store = VersionStore(
        tmp_path / "versions", FeatureCache(tmp_path / "features"), tmp_path / "calibrations"
    )
    store.save(folder := store.new_folder(), learner)
    answering = store.shared(folder)

    store.load(folder).learn(unic.Task.from_folder(tmp_path / "1"))

    assert store.shared(folder) is answering
    assert answering.cultivars == store.load(folder).cultivars == ["Generated A"]
    assert len(list(store.features.files())) == 1
