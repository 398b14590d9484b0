"""The tables of the Unic paper: Zhang, Yu, Gu, Wu, Gao and Bai, IJCAI 2025."""

from operator import itemgetter

from unic.benchmark.papers.outline import Column, Kind, Paper, Row, Table

GENE = Column("SoyGene-C", ("SoyGene",), "SoyGene-C")
GLOBAL = Column("SoyGlobal-C", ("SoyGlobal",), "SoyGlobal-C")
AGEING = Column("SoyAgeing-C", ("SoyAgeing",), "SoyAgeing-C", "hc")
UNIFIED = Column("UniUFG-C", ("SoyGene", "SoyAgeing"), "UniUFG-C", "unified")

UNIC: dict[Kind, str] = {"vc": "unic-v", "hc": "unic-h", "unified": "unic-paper"}
NO_ACA = {"adaptation": "none"}
SHALLOW = {"deep_keys": False}
SPARSE = {"prompts": 4, "prompt_length": 5}

METHODS = [
    Row("Upper bound", "joint"),
    Row("L2P", "l2p"),
    Row("L2P++", "l2p++"),
    Row("DualPrompt", "dualprompt"),
    Row("S-Prompts", "s-prompts"),
    Row("CODA-Prompt", "coda-prompt"),
    Row("Unic-V", {"vc": "unic-v"}),
    Row("Unic-H", {"hc": "unic-h"}),
    Row("Unic", {"unified": "unic-paper"}),
]
DEEP_KEYS = [
    Row("Neither deep keys nor ACA", UNIC, SHALLOW | NO_ACA),
    Row("Deep keys", UNIC, NO_ACA),
    Row("ACA", UNIC, SHALLOW),
    Row("Deep keys and ACA", UNIC),
]
DENSE_KEYS = [
    Row("Neither dense keys nor ACA", UNIC, SPARSE | NO_ACA),
    Row("Dense keys", UNIC, NO_ACA),
    Row("ACA", UNIC, SPARSE),
    Row("Dense keys and ACA", UNIC),
]
ACA = [Row("Without ACA", UNIC, NO_ACA), Row("With ACA", UNIC)]
ADAPTATIONS = [Row(kind.upper(), UNIC, {"adaptation": kind}) for kind in ("apa", "aja", "aca")]
MOMENTA = [Row(f"Momentum {mu}", UNIC, {"momentum": mu}) for mu in (0.999, 0.9999, 0.99999)]

PAPER = Paper(
    name="unic",
    tables=[
        Table(1, "The methods", [GENE, GLOBAL, AGEING, UNIFIED], METHODS, compares_methods=True),
        Table(2, "Deep keys", [GENE], DEEP_KEYS),
        Table(3, "Dense keys", [GENE], DENSE_KEYS),
        Table(4, "Adaptive classifier adaptation", [GENE, AGEING], ACA),
        Table(5, "Adapting the prompts, both, or the classifier", [GENE, AGEING], ADAPTATIONS),
        Table(6, "The momentum", [AGEING, UNIFIED], MOMENTA),
    ],
    measures={"FAA": itemgetter("faa"), "CAA": itemgetter("caa")},
    absent="The rivals LAE, HiDe-Prompt and VQ-Prompt are not implemented.",
)
