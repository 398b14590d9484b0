"""Of a sheet's columns, only those that say what is printed on a plot's label leave the laptop."""

import re

from unic.intake.labels.headings import plain

_LABELS = (
    "barcode|qr|qrcode|codeqr|codigoqr|label|etiqueta|etiquette|etikett|etichetta|"
    "codigodebarras|codebarre|strichcode|条形?码|二维码"
)
_HEADING = re.compile(f"(plot|field)?({_LABELS})(s|id|no|nr|number|code|text)?")


def is_label(heading: str) -> bool:
    """The whole heading must be a known one, but for its case, accents, spaces and punctuation."""
    return bool(_HEADING.fullmatch(plain(heading)))
