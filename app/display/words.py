"""Numbers and times as people say them."""

from datetime import UTC, datetime

UPGRADE = "A rebuild can give this model the way of seeing leaves that new collections have."


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    if seconds < 55:
        return count(max(5, 5 * round(seconds / 5)), "second")
    if seconds < 90 * 60:
        return count(round(seconds / 60), "minute")
    return count(round(seconds / 3600), "hour")


def local_time(utc: datetime) -> str:
    return f"{utc.replace(tzinfo=UTC).astimezone():%Y-%m-%d %H:%M}"


def size(bytes_: int) -> str:
    if bytes_ < 10**6:
        return f"{bytes_ / 1e3:.0f} kB"
    return f"{bytes_ / 1e6:.0f} MB" if bytes_ < 10**9 else f"{bytes_ / 1e9:.1f} GB"


def figure(value: float) -> str:
    """A measurement, to about three digits."""
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def percent(share: float | None) -> str:
    return "not measured" if share is None else f"{share:.0%}"


def chance(probability: float) -> str:
    """A probability is never shown as certain."""
    return ">99%" if probability > 0.99 else "<1%" if probability < 0.01 else f"{probability:.0%}"


def covering(measured: int, known: int) -> str:
    """What follows an accuracy that does not speak for every cultivar."""
    return f", on {measured:,} of its {known:,} cultivars" if 0 < measured < known else ""


def sharing_light(leaves: int) -> str:
    """What qualifies an accuracy for which these leaves were held out, but not their scans."""
    return (
        f"For {leaves:,} of these photos only the leaf was held out, and other leaves of its scan "
        "were learned. Leaves of one scan share its light, so the figure flatters."
    )


def listing(parts: list[str], most: int = 10) -> str:
    rest = f"; and {len(parts) - most:,} more" if len(parts) > most else ""
    return "; ".join(parts[:most]) + rest
