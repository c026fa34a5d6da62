"""What reaches outside the repository, handed to the rules so that they need not know how it works."""

from collections.abc import Sequence

from msgspec import Struct

from moss_review.model.scanning import Alert, Scanner


class Tools(Struct, frozen=True, kw_only=True):
    scanners: Sequence[Scanner] = ()
    imported_alerts: Sequence[Alert] = ()
