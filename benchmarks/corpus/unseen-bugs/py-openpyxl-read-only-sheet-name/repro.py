from io import BytesIO

from openpyxl import Workbook, load_workbook
from openpyxl.workbook.defined_name import DefinedName

book = Workbook()
sheet = book.active
sheet.title = "Rates"
sheet.append(["vat", 20])
sheet.defined_names.add(DefinedName("vat", attr_text="Rates!$B$1"))
saved = BytesIO()
book.save(saved)

loaded = load_workbook(saved, read_only=True)
assert list(loaded["Rates"].values) == [("vat", 20)]
