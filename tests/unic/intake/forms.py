"""Three cultivars with four photos each, in the forms that users bring.

Each form gives its files, each photo's right labels, and the roles that settle it if it must ask.
"""

import io
import json
from dataclasses import dataclass, field
from itertools import product
from zipfile import ZipFile

NAMES = ("Ak", "Nazli", "Buzgulu")
STAMP = "picture_{n}_2025-06-01-10-20-3{n}.jpg"


@dataclass(frozen=True)
class Form:
    name: str  # of a photo, with the fields of `cells`
    header: str = ""
    row: str = ""
    labels: str = "{c}"  # cultivar|stage|plant|trial
    answer: dict = field(default_factory=dict)
    sheet: str = "field.csv"
    also: tuple = ()  # a second sheet's header and row
    names: tuple = NAMES
    encoding: str = "utf-8"

    def cells(self):
        for (i, c), n in product(enumerate(self.names), range(1, 5)):
            own = {"c": c, "n": n, "i": i + 1, "p": 101 + i, "q": 101 + (i + 1) % 3, "k": 4 * i + n}
            own |= {"s": ("R1", "R5")[n % 2], "y": 2024 + n % 2}
            own |= {"copy": ("", "_2", " (3)", "-4")[n - 1]}
            yield own | {"file": self.name.format(**own)}

    def right(self):
        return {one["file"]: self.labels.format(**one) for one in self.cells()}

    def sheets(self):
        both = {self.sheet: (self.header, self.row), "more.csv": self.also}
        texts = {
            name: [parts[0], *dict.fromkeys(parts[1].format(**one) for one in self.cells())]
            for name, parts in both.items()
            if any(parts)
        }
        return {name: self._written(name, lines) for name, lines in texts.items()}

    def _written(self, name, lines):
        header, *rows = (line.split(",") for line in lines)
        if name.endswith(".jsonl"):
            return "\n".join(json.dumps(dict(zip(header, row, strict=True))) for row in rows)
        return (
            _ods([header, *rows])
            if name.endswith(".ods")
            else "\n".join(lines).encode(self.encoding)
        )


def _ods(rows):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    body = "".join(
        f"<table:table-row>{''.join(map(cell.format, r))}</table:table-row>" for r in rows
    )
    with ZipFile(data := io.BytesIO(), "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        table = f'<table:table table:name="Design">{body}</table:table>'
        book.writestr("content.xml", f"<office:document-content>{table}</office:document-content>")
    return data.getvalue()


def said(one):
    return "|".join(label or "" for label in one).rstrip("|")


FILE, PLOTS, PLANT = "IMG_{k:04}.jpg", ("Plot,Variety", "{p},{c}"), "{c}||{p}"
TABLE = "plot_id,seed_name,picture", "U{p},{c},U{p}_" + STAMP.format(n=1)
FORMS = {
    "Field Book's sample": Form(
        "13RPN{p}_" + STAMP,
        "plot_id,row,column,plot,seed_id,seed_name",
        "13RPN{p},1,{i},{i},GID{p},{c}",
        "{c}||13RPN{p}",
    ),
    "ids that overlap the plots": Form(
        "{p}_" + STAMP, "ObservationUnitDbId,Plot,Germplasm", "{p},{q},{c}", "{c}||{q}"
    ),
    "Field Book's table": Form("U{p}_" + STAMP, *TABLE, "{c}||U{p}"),
    "both of its exports": Form(
        "U{p}_" + STAMP,
        *TABLE,
        "{c}||U{p}",
        also=("plot_id,seed_name,trait,value", "U{p},{c},picture,/sdcard/{file}"),
    ),
    "a slash in the plot": Form(
        "TMS92_{p}_" + STAMP, "Plot,Variety", "TMS92/{p},{c}", "{c}||TMS92/{p}"
    ),
    "photos named after plots": Form("{p}{copy}.jpg", *PLOTS, PLANT),
    "folders named after plots": Form("{p}/{n}.jpg", *PLOTS, PLANT),
    "years": Form("{y}/{c}/" + FILE, labels="{c}|||{y}"),
    "a year and stages": Form("2025/{s}/{c}/" + FILE, labels="{c}|{s}||2025"),
    "plants": Form("{c}/plant {n}/" + FILE, labels="{c}||plant {n}"),
    "stages beside a sheet": Form("{s}/{p}_{n}.jpg", *PLOTS, "{c}|{s}|{p}"),
    "another word for the stage": Form(
        FILE, "file,cultivar,Phenological stage", "{file},{c},veraison", "{c}|veraison"
    ),
    "cultivars in the names": Form("{c} ({n}).jpg", answer={"name": "cultivar"}),
    "Spanish": Form(FILE, "Archivo;Variedad", "{file};{c}"),
    "Turkish": Form(FILE, "Dosya;Çeşit", "{file};{c}", answer={"Çeşit": "cultivar"}),
    "Chinese": Form(FILE, "文件名,品种", "{file},{c}"),
    "plots in Spanish": Form("{p}/" + FILE, "Parcela;Variedad", "{p};{c}", PLANT),
    "plots in Turkish": Form(
        "{p}/" + FILE, "Parsel;Çeşit", "{p};{c}", PLANT, {"Çeşit": "cultivar"}
    ),
    "a data set": Form(FILE, "image_id,label", "IMG_{k:04},{c}"),
    "entries and lines": Form(
        FILE, "Photo,Entry,Line,Rep", "{file},{i},{c},R{n}", answer={"Line": "cultivar"}
    ),
    "OpenDocument": Form(FILE, "file,cultivar", "{file},{c}", sheet="design.ods"),
    "Hugging Face": Form(FILE, "file_name,label", "{file},{c}", sheet="metadata.jsonl"),
    "plain UTF-8": Form(FILE, "file,cultivar", "{file},{c}", names=("Vuë Düfö", "Ak", "NA")),
    "16,000 columns": Form(
        "day {n}/" + FILE,
        ",".join(["file", *(f"marker {n}" for n in range(16_000)), "cultivar"]),
        "{file}," + "ACGTACGTAC," * 16_000 + "{c}",
    ),
    "a sheet of plots beside cultivars' folders": Form(
        "{c}/" + FILE, "file,plot", "{file},{p}", PLANT
    ),
    "an unrelated sheet": Form("{c}/{n}.jpg", "Variety;Plot;Yield", "{c};{i};3,{i}"),
    "numbered replicates above Field Book's names": Form(
        "1/{i}_" + STAMP, "Plot,Rep,Variety", "{i},1,{c}", "{c}||{i}"
    ),
    "a site's folder that the sheet names too": Form(
        "Adana/{p}_{n}.jpg", "Location,Plot,Variety", "Adana,{p},{c}", PLANT
    ),
    "plots that start again each year": Form(
        "{y}/{p}_{n}.jpg", "Year,Plot,Variety", "{y},{p},{c} {y}", "{c} {y}||{p}|{y}"
    ),
    "plots as decimals": Form("{p}_{n}.jpg", "Plot,Variety", "{p}.0,{c}", PLANT),
    "padded plots": Form("Plot 0{p}/" + FILE, *PLOTS, PLANT),
    "a plot inside the name": Form("IMG_{p}_{n}.jpg", *PLOTS, PLANT),
    "a title block": Form(FILE, "Trial:,T25,Stage:,R1\nFile,Variety", "{file},{c}"),
    "an index with no heading": Form("{p}_{n}.jpg", ",Parcela,Variety", "{i},{p},{c}", PLANT),
    "a sheet in a wrapper": Form(
        "data/train/" + FILE,
        "file_name,label",
        "IMG_{k:04}.jpg,{c}",
        sheet="data/train/metadata.jsonl",
    ),
    "measurements beside cultivars' folders": Form(
        "{c}/" + FILE, "File,Seeds,Colour,Replication,Released", "{file},{k},green,R{n},201{i}"
    ),
    "dates": Form("2025-06-0{n}/{c}/" + FILE, labels="{c}|2025-06-0{n}"),
    "accession numbers in the names": Form(
        "PI 548{p}_{n}.jpg", labels="PI 548{p}", answer={"name": "cultivar"}
    ),
    "one cultivar": Form(FILE, "Date,Rain", "2025-06-0{n},{k}", "Trial", names=("Trial",)),
}
