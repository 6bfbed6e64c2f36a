from io import BytesIO

from pypdf import PdfReader, PdfWriter
from pypdf.generic import DecodedStreamObject, NameObject

writer = PdfWriter()
page = writer.add_blank_page(200, 200)
content = DecodedStreamObject()
content.set_data(b"BT 20 100 Td (Invoice) Tj 0 -14 Td Tj ET")
page[NameObject("/Contents")] = content
file = BytesIO()
writer.write(file)

text = PdfReader(file).pages[0].extract_text()
assert "Invoice" in text, text
