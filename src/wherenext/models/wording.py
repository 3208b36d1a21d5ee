"""Phrases that the reasons of several models share."""

OF_TERMS = {
    "taste": "it fits your taste",
    "transition": "people go on to here from where you have been",
    "time": "people come at such a time",
}


def distance(km: float) -> str:
    metres = round(km * 100) * 10
    return f"{metres} m" if metres < 1000 else f"{km:.1f} km" if km < 10 else f"{km:,.0f} km"


def times(count: float) -> str:
    return {1: "once", 2: "twice"}.get(int(count), f"{count:,.0f} times")


def people(count: float) -> str:
    return "1 person" if count == 1 else f"{count:,.0f} people"
