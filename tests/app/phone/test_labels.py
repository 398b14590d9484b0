from app.phone.labels import is_label


def test_only_a_whole_known_heading_is_a_labels():
    labels = ["Barcode", "bar_code", "QR code", "Plot label", "Étiquette", "Etikett-Nr.", "条形码"]
    others = ["Origine génétique", "Genetik", "Labelled parent", "Off-label use", "qRT-PCR"]
    assert list(filter(is_label, labels + others)) == labels
