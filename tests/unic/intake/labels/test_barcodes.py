import pytest
import zxingcpp
from PIL import Image

from tests.scenery import with_label
from tests.unic.intake.builders import folder, known
from unic.errors import UnicError
from unic.intake import Options, Question, read, read_plots
from unic.intake.labels.barcodes import LABEL


def labelled(root, labels, kind="QRCode"):
    for name, text in labels.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        with_label(root / name, text, kind)
    return root


def found(intake):
    return [(entry.cultivar, entry.plant) for entry in intake.entries]


@pytest.mark.parametrize("kind", ["QRCode", "Code128", "DataMatrix"])
def test_a_label_joins_its_photo_to_the_field_book(tmp_path, kind):
    labelled(tmp_path, {"a.jpg": "N-102", "b.jpg": "N-101"}, kind)
    folder(tmp_path, files={"book.csv": "plot,cultivar\nN-101,Rex\nN-102,Ada\nN-103,Ivo"})
    assert found(read(tmp_path, tmp_path)) == [("Rex", "N-101"), ("Ada", "N-102")]


def test_a_label_is_the_plot_under_cultivar_folders_unless_it_is_given_another_role(tmp_path):
    labelled(tmp_path, {"Ada/a.jpg": "7", "Rex/b.jpg": "8"})
    assert found(read(tmp_path, tmp_path)) == [("Ada", "7"), ("Rex", "8")]
    without = read(tmp_path, tmp_path, Options(roles={LABEL: "none"}))
    assert found(without) == [("Ada", None), ("Rex", None)]


def test_a_label_names_a_known_cultivar_and_one_on_every_photo_is_no_plot(tmp_path):
    named = labelled(tmp_path / "named", {"a.jpg": "Rex", "b.jpg": "Ada"})
    assert found(read(named, tmp_path, known=known("Ada Rex"))) == [("Rex", None), ("Ada", None)]
    ruler = labelled(tmp_path / "ruler", {"Ada/a.jpg": "4006381", "Rex/bb.jpg": "4006381"})
    assert found(read(ruler, tmp_path)) == [("Ada", None), ("Rex", None)]


def plots(tmp_path, text, **options):
    folder(tmp_path, files={"book.csv": text})
    rows = read_plots(tmp_path / "book.csv", "book.csv", Options(**options))
    return [(row.plant, row.cultivar) for row in rows]


def test_a_trials_sheet_gives_each_plot_once_in_its_own_order(tmp_path):
    text = "Plot;Variety\n9;Rex\n007;Ada\n9;Rex\n10;\n2;Ivo"
    assert plots(tmp_path, text) == [("9", "Rex"), ("007", "Ada"), ("2", "Ivo")]


def test_a_trials_sheet_asks_for_the_column_that_it_cannot_find(tmp_path):
    text = "Beet,cultivar\n1,Rex\n2,Ada"
    with pytest.raises(Question, match="names the plot"):
        plots(tmp_path, text)
    assert plots(tmp_path, text, roles={"Beet": "plot"}) == [("1", "Rex"), ("2", "Ada")]
    with pytest.raises(UnicError, match="limit of 20,000 plots"):
        plots(tmp_path, "plot,cultivar\n" + "\n".join(f"{n},Rex" for n in range(20_001)))


def test_grain_that_breaks_the_reader_costs_neither_the_photo_nor_its_label(tmp_path, monkeypatch):
    read_barcodes = zxingcpp.read_barcodes

    def fails_on_pdf417(image, formats):
        if zxingcpp.BarcodeFormat.All in list(formats) or image.getpixel((0, 0)) == 7:
            raise ValueError("Codeword length exceeds field maximum")
        return read_barcodes(image, formats=formats)

    monkeypatch.setattr(zxingcpp, "read_barcodes", fails_on_pdf417)
    labelled(tmp_path, {"Ada/a.jpg": "7", "Rex/b.jpg": "8"})
    Image.new("L", (40, 40), 7).save(tmp_path / "Rex" / "c.png")
    assert found(read(tmp_path, tmp_path)) == [("Ada", "7"), ("Rex", "8"), ("Rex", None)]
