import re

from moot import Job

# Each item's price and stock.
CATALOGUE = {"lamp": (40, 30), "chair": (120, 8), "desk": (450, 2)}


def check(job: Job) -> dict:
    """Reads an order such as "3 lamps and 1 desk", and checks the stock."""
    items: dict[str, int] = {}
    for count, name in re.findall(r"(\d+) +([a-z]+?)s?\b", job.text.lower()):
        items[name] = items.get(name, 0) + int(count)
    if not items or not items.keys() <= CATALOGUE.keys():
        return {"problem": f'Write an order such as "3 lamps". We sell: {", ".join(CATALOGUE)}.'}
    for name, count in items.items():
        if count > CATALOGUE[name][1]:
            return {"problem": f"We have only {CATALOGUE[name][1]} {name}s."}
    return {"problem": None, "items": items, "total": sum(CATALOGUE[name][0] * count for name, count in items.items())}


def ship(job: Job) -> str:
    """Ships a checked order."""
    parcel = ", ".join(f"{count} x {name}" for name, count in sorted(job.data["items"].items()))
    return f"Shipped {parcel} for ${job.data['total']}."


def decline(job: Job) -> str:
    """Tells the customer why an order cannot be taken."""
    return f"Sorry. {job.data['problem']}"
