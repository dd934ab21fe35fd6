"""A mixed table with a numeric target: an id, text, gaps, and one quantity in two units.

Given a file name, it saves the table there for the command line.
"""

import sys

import numpy as np
import polars as pl

from featsel import MRMR

rng, rows = np.random.default_rng(0), 2000
area, age, city = rng.uniform(40, 200, rows), rng.uniform(0, 100, rows), rng.integers(5, size=rows)
garage = rng.random(rows) < 0.5
price = 2 * area + (age - 50) ** 2 / 15 + 60 * np.array([1, -1, 0, -1, 1])[city] + 70 * garage
houses = pl.DataFrame(
    {
        "id": [f"H{row}" for row in range(rows)],
        "area_m2": area.round(1),
        "area_ft2": (10.76 * area).round(),
        "age": np.where(rng.random(rows) < 0.05, np.nan, age.round()),
        "city": np.array(["Ayr", "Bath", "Cork", "Derry", "Ely"])[city],
        "garage": garage,
        "house_number": rng.integers(1, 200, rows),
        "price": (price + rng.normal(0, 20, rows)).round(2),
    }
)

if len(sys.argv) > 1:
    houses.write_csv(sys.argv[1])
else:
    print(MRMR(k=4).fit(houses.drop("price"), houses["price"]).report())
