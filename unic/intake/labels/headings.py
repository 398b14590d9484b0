"""The headings that breeders give their columns, and what each means."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from unic.names import name_key

# By language and meaning. Of two columns with one meaning, that of the earlier language counts.
# Headings are compared without case, accents, spaces or punctuation, and may have an affix.
HEADINGS = {
    "English": {
        "file": "file photo image picture path filepath imagepath photopath imagefile photofile",
        "cultivar": "cultivar variety accession genotype germplasm seed",
        "stage": "stage growthstage",
        "plant": "plant",
        "plot": "plot observationunit unique",
        "trial": "trial experiment",
        "scale": "pixelspercm pxpercm pixelscm pxcm",
        "split": "split",
        "checksum": "checksum sha256",
        "block": "rep replicate replication block",
        "row": "row",
        "range": "range",
        "column": "column",
        "note": "date note comment remark photographer original",
    },
    "Breeding databases": {
        "cultivar": "designation accenumb",
        "trial": "study expt",
        "site": "location site loc environment env locationabbr",
        "year": "year season studyyear",
        "level": "observationlevel",
        "synonyms": "synonym germplasmsynonym",
        "column": "col pass",
        "note": "trait",
    },
    "Passport names": {"cultivar": "accename entryname linename"},
    "Chinese": {
        "file": "文件 照片 图片 图像",
        "cultivar": "品种 品種 品系 种质 材料 基因型",
        "stage": "生育期 生育时期 生长阶段 时期",
        "plant": "植株 单株 株",
        "plot": "小区",
        "trial": "试验",
        "site": "地点 试点 试验地点",
        "year": "年份 年度",
        "block": "重复 区组",
        "row": "行",
        "column": "列",
        "synonyms": "别名 曾用名 异名",
        "note": "日期 备注 性状",
    },
    "Spanish": {
        "file": "archivo fichero foto imagen",
        "cultivar": "variedad genotipo accesión germoplasma",
        "stage": "etapa estadio estadofenológico etapafenológica",
        "plant": "planta",
        "plot": "parcela",
        "trial": "ensayo experimento",
        "site": "localidad sitio ambiente",
        "year": "año campaña",
        "block": "repetición bloque",
        "row": "fila",
        "column": "columna",
        "synonyms": "sinónimo sinonimia",
        "note": "fecha nota observaciones comentario",
    },
    "Portuguese": {
        "file": "arquivo ficheiro imagem",
        "cultivar": "variedade acesso casta",
        "stage": "estágio estádiofenológico",
        "trial": "ensaio",
        "site": "local localidade",
        "year": "safra",
        "block": "repetição bloco",
        "column": "coluna",
        "note": "observação observações",
    },
    "French": {
        "file": "fichier",
        "cultivar": "variété cépage",
        "stage": "stade stadephénologique",
        "plant": "plante",
        "plot": "parcelle placette",
        "trial": "essai",
        "site": "lieu",
        "year": "année",
        "block": "répétition bloc",
        "row": "rang",
        "column": "colonne",
        "synonyms": "synonyme",
        "note": "remarque commentaire",
    },
    "German": {
        "file": "datei bild",
        "cultivar": "sorte rebsorte genotyp akzession akzessions",
        "stage": "stadium entwicklungsstadium",
        "plant": "pflanze pflanzen",
        "plot": "parzelle parzellen",
        "trial": "versuch",
        "site": "standort ort versuchsort",
        "year": "jahr",
        "block": "wiederholung wdh",
        "row": "reihe zeile",
        "column": "spalte",
        "note": "datum bemerkung bemerkungen notiz",
    },
}
_OF_NAMES = "{} {}s {}name {}nname {}名 {}名称 nombre{} nombrede{} nombredela{} nombredel{} "
_OF_NAMES += "nome{} nomeda{} nomedo{} nom{} nomdu{} nomdela{}"
_OF_NUMBERS = "{}id {}no {}number {}nr {}nummer {}号 {}编号 "
_OF_NUMBERS += "n{} nde{} no{} node{} numero{} numerode{} numerodo{} numeroda{}"
# These count things, and the number of seeds names nothing.
_COUNTS = "seeds seedno seednumber nseed nseeds noseed noseeds "
_COUNTS += "plants nplants noplants plantas plantes pflanzen"

# A column with one of these headings keeps accessions apart, but is not guessed to name them.
_ACCESSION_NUMBERS = re.compile(
    "acc(no|nr|num|number|id)|accessioncode|(n|no|numero)daccession|pi(no|number)?|(全国)?统一编号"
)
_ACCESSIONS = (
    "accession",
    "accenumb",
    "accesion",
    "acesso",
    "akzession",
    "种质",
)  # Or their names.
_UNIT = re.compile(r"\(([mk]?g|[mc]?m[2²]?|%|(kg|t)/ha)\)")  # “Seed (g)” is a measurement.


class Heading(NamedTuple):
    meaning: str | None = None
    rank: int = 0  # Its language's place in the table.
    word: str = ""  # Without the affix.
    numbers: bool = False  # Whether it says that it holds numbers or ids, and not names.


@lru_cache(maxsize=2**12)
def plain(heading: str) -> str:
    """Without case, accents, punctuation, or what stands in brackets."""
    return re.sub(r"\(.*\)|[\W_]", "", unicodedata.normalize("NFKD", name_key(heading)))


def _spellings() -> dict[str, Heading]:
    found = dict.fromkeys(_COUNTS.split(), Heading("note"))
    for rank, meanings in enumerate(HEADINGS.values()):
        for meaning, words in meanings.items():
            for word in map(plain, words.split()):
                for affixes, numbers in ((_OF_NAMES, False), (_OF_NUMBERS, True)):
                    for affix in affixes.split():
                        found.setdefault(affix.format(word), Heading(meaning, rank, word, numbers))
    return found


_SPELLINGS = _spellings()


def heading_of(text: str) -> Heading:
    return Heading() if _UNIT.search(text) else _SPELLINGS.get(plain(text), Heading())


def headed(text: str) -> str | None:
    """What a heading means, if it is a known one."""
    return heading_of(text).meaning


def numbers_accessions(text: str, values: Iterable[str]) -> bool:
    """Whether a column gives each accession its number. A cultivar may have many lots of seed."""
    heading = heading_of(text)
    if heading.meaning != "cultivar":
        return bool(_ACCESSION_NUMBERS.fullmatch(plain(text)))
    if plain(text) in _ACCESSIONS:
        return all(re.search(r"\d", value) for value in values)
    return heading.numbers and heading.word != "seed"
