from tabulate import tabulate

rows = [["rent", "1,250.00"], ["power", "84.10"]]
table = tabulate(rows, headers=["item", "amount"])
assert "1,250.00" in table, table
