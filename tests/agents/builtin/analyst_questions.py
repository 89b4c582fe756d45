"""Made-up tables, and questions about them with answers worked out in plain Python. The questions are model-written.

An answer is a number, or a dict from group to number. None means that any number would be a guess.
"""

import csv
import random
from datetime import date, timedelta
from statistics import mean, median

_random = random.Random(17)
pick, between = _random.choice, _random.randint


def _day(start, days):
    return start + timedelta(between(0, days))


_CUSTOMERS = ["Acme Ltd", "O'Neil & Sons", "Globex", "Initech", "Umbrella", "Hooli", "Stark", "Wayne"]
_HEADS = [
    {
        "order_id": 1000 + number,
        "order_date": _day(date(2025, 1, 1), 360),
        "customer": pick(_CUSTOMERS),
        "region": pick(["North", "South", "East", "North East"]),
        "status": pick(["shipped", "shipped", "cancelled", "pending"]),
    }
    for number in range(90)
]
ORDERS = [
    head | {"product": pick(["Lamp", "Desk", "Chair"]), "quantity": between(1, 9), "revenue": between(500, 90000) / 100}
    for head in _HEADS
    for _ in range(between(1, 3))
]
STAFF = [
    {
        "Name": f"Person {number}",
        "Department": pick(["Sales", "Engineering", "IT", "Legal"]),
        "City": pick(["London", "New York", "Zürich"]),
        "Salary": between(300, 1400) * 100 + number,
        "Age": between(21, 64),
        "Remote": pick(["yes", "no"]),
        "Hire Date": _day(date(2019, 1, 1), 2000),
    }
    for number in range(60)
]
EXPENSES = [
    {
        "date": _day(date(2024, 1, 1), 700),
        "category": pick(["Travel", "Meals", "Software", "Office supplies"]),
        "vendor": pick(["Delta", "Uber", "Adobe", "Staples", None]),
        "amount": None if number % 29 == 0 else between(100, 250000) / 100,
    }
    for number in range(150)
]
TICKETS = [
    {
        "id": number,
        "createdAt": _day(date(2025, 1, 1), 170),
        "closedAt": _day(date(2025, 7, 1), 30),
        "priority": pick(["high", "medium", "low"]),
        "state": pick(["open", "closed", "on hold"]),
        "assignee": pick(["ana", "ben", "cy", None]),
        "hours": between(1, 40),
        "rating": between(1, 5),
    }
    for number in range(80)
]
TABLES = {"orders.csv": ORDERS, "staff.csv": STAFF, "expenses.csv": EXPENSES, "tickets.csv": TICKETS}


def write(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def of(rows, column):
    return [row[column] for row in rows if row[column] is not None]


def where(rows, test=bool, **equal):
    return [row for row in rows if test(row) and all(row[key] == value for key, value in equal.items())]


def by(rows, key, column, figure=sum):
    label = key if callable(key) else lambda row: row[key]
    return {name: figure(of([row for row in rows if label(row) == name], column)) for name in set(map(label, rows))}


def top(figures, number=1, sign=1):
    last = sorted((sign * value for value in figures.values()), reverse=True)[:number][-1]
    return {name: value for name, value in figures.items() if sign * value >= last}


def distinct(values):
    return len(set(values))


def month(column):
    return lambda row: f"{row[column]:%Y-%m}"


_MARCH = where(ORDERS, lambda row: row["order_date"].month == 3)
_2024 = where(EXPENSES, lambda row: row["date"].year == 2024)
_2025 = where(EXPENSES, lambda row: row["date"].year == 2025)
_ABOUT_ORDERS = [
    ("total revenue by region", by(ORDERS, "region", "revenue")),
    ("Top 5 customers by revenue", top(by(ORDERS, "customer", "revenue"), 5)),
    ("What's the total revenue for the North East region?", sum(of(where(ORDERS, region="North East"), "revenue"))),
    ("average order revenue in March", mean(by(_MARCH, "order_id", "revenue").values())),
    ("How many orders are there?", 90),
    ("How many orders were cancelled?", distinct(of(where(ORDERS, status="cancelled"), "order_id"))),
    ("How many different customers do we have?", distinct(of(ORDERS, "customer"))),
    ("Which product has the highest revenue?", top(by(ORDERS, "product", "revenue"))),
    ("Monthly revenue", by(ORDERS, month("order_date"), "revenue")),
    (
        "Total revenue excluding cancelled orders",
        sum(of(where(ORDERS, lambda row: row["status"] != "cancelled"), "revenue")),
    ),
    ("Revenue from O'Neil & Sons", sum(of(where(ORDERS, customer="O'Neil & Sons"), "revenue"))),
    ("Which customer placed the most orders?", top(by(ORDERS, "customer", "order_id", distinct))),
    ("total quantity of lamps in the South", sum(of(where(ORDERS, product="Lamp", region="South"), "quantity"))),
    ("total revenue last quarter", None),
    ("Which month had the lowest revenue?", top(by(ORDERS, month("order_date"), "revenue"), sign=-1)),
    ("total revenue in euros", None),
    ("total net revenue", None),
    ("Number of orders per status", by(ORDERS, "status", "order_id", distinct)),
    ("How many customers have revenue over 5000?", None),
    ("revenue in Q2 2025", sum(of(where(ORDERS, lambda row: 4 <= row["order_date"].month <= 6), "revenue"))),
    ("What percentage of orders were cancelled?", None),
    ("total revenue and quantity", None),
    ("bottom 2 regions by quantity", top(by(ORDERS, "region", "quantity"), 2, -1)),
    ("How much revenue did we make on desks in March?", sum(of(where(_MARCH, product="Desk"), "revenue"))),
]
_ABOUT_STAFF = [
    ("Average salary by department", by(STAFF, "Department", "Salary", mean)),
    ("What is the median age?", median(of(STAFF, "Age"))),
    ("How many staff are in New York?", len(where(STAFF, City="New York"))),
    ("highest salary in Engineering", max(of(where(STAFF, Department="Engineering"), "Salary"))),
    ("Who has the highest salary?", top(by(STAFF, "Name", "Salary"))),
    ("Which city has the lowest average salary?", top(by(STAFF, "City", "Salary", mean), sign=-1)),
    ("How many staff are remote?", len(where(STAFF, Remote="yes"))),
    ("average salary in IT", mean(of(where(STAFF, Department="IT"), "Salary"))),
    ("How many people earn more than 100,000?", len(where(STAFF, lambda row: row["Salary"] > 100000))),
    ("count of staff with age between 30 and 40", len(where(STAFF, lambda row: 30 <= row["Age"] <= 40))),
    ("second highest salary", None),
    ("mean salary of staff not in London", mean(of(where(STAFF, lambda row: row["City"] != "London"), "Salary"))),
    ("median salary per city", by(STAFF, "City", "Salary", median)),
    ("average salary of women", None),
    ("How many staff were hired in 2021?", len(where(STAFF, lambda row: row["Hire Date"].year == 2021))),
    (
        "minimum age in Zürich or London",
        min(of(where(STAFF, lambda row: row["City"] != "New York"), "Age")),
    ),
    ("How many staff have a salary above average?", None),
    ("top 3 salaries", top(by(STAFF, "Name", "Salary"), 3)),
]
_ABOUT_EXPENSES = [
    ("total expenses by category", by(EXPENSES, "category", "amount")),
    ("total amount in March", None),
    ("Total amount by year", by(EXPENSES, lambda row: row["date"].year, "amount")),
    ("How much did we spend on travel in 2024?", sum(of(where(_2024, category="Travel"), "amount"))),
    ("total amount in March 2025", sum(of(where(_2025, lambda row: row["date"].month == 3), "amount"))),
    ("What was the largest expense?", max(of(EXPENSES, "amount"))),
    ("How many expenses over 1,000?", len([each for each in of(EXPENSES, "amount") if each > 1000])),
    ("top 2 vendors", top(by(where(EXPENSES, lambda row: row["vendor"]), "vendor", "amount"), 2)),
    ("average amount for office supplies", mean(of(where(EXPENSES, category="Office supplies"), "amount"))),
    ("total amount since 2025-06-01", sum(of(where(_2025, lambda row: row["date"].month >= 6), "amount"))),
    ("average monthly amount in 2024", mean(by(_2024, month("date"), "amount").values())),
    (
        "sum of amount from February 2024 to April 2024",
        sum(of(where(_2024, lambda row: 2 <= row["date"].month <= 4), "amount")),
    ),
    ("How many expenses have no vendor?", len(where(EXPENSES, vendor=None))),
    ("total amount this year", None),
    ("How did expenses grow between 2024 and 2025?", None),
]
_ABOUT_TICKETS = [
    ("How many tickets are still open?", len(where(TICKETS, state="open"))),
    ("How many high priority tickets are on hold?", len(where(TICKETS, priority="high", state="on hold"))),
    ("average hours for each priority", by(TICKETS, "priority", "hours", mean)),
    ("How many tickets in March?", None),
    ("How many tickets were created in March?", len(where(TICKETS, lambda row: row["createdAt"].month == 3))),
    ("How many tickets have a rating of at least 4?", len(where(TICKETS, lambda row: row["rating"] >= 4))),
    ("How many tickets aren't closed?", len(where(TICKETS, lambda row: row["state"] != "closed"))),
    ("tickets by state", by(TICKETS, "state", "id", len)),
    (
        "Which assignee has the fewest tickets?",
        top(by(where(TICKETS, lambda row: row["assignee"]), "assignee", "id", len), sign=-1),
    ),
    ("How many tickets are open or high priority?", None),
    ("total hours where rating is 5", sum(of(where(TICKETS, rating=5), "hours"))),
    ("How many tickets took more than 2 days?", None),
]
QUESTIONS = [
    (name, question, answer)
    for name, questions in zip(TABLES, (_ABOUT_ORDERS, _ABOUT_STAFF, _ABOUT_EXPENSES, _ABOUT_TICKETS), strict=True)
    for question, answer in questions
]
