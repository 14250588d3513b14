"""Small PDFs with a text layer."""

import io

from pypdf import PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject


def pdf(*pages, password=None, drawn=""):
    def entries(**values):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in values.items()})

    writer, saved = PdfWriter(), io.BytesIO()
    for text in pages:
        page = writer.add_blank_page(200, 200)
        font = entries(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
        page[NameObject("/Resources")] = entries(Font=entries(F1=font))
        content = ContentStream(None, writer)
        content.set_data(f"BT /F1 12 Tf 10 100 Td ({text}) Tj ET {drawn}".encode())
        page.replace_contents(content)
    if password:
        writer.encrypt(password)
    writer.write(saved)
    return saved.getvalue()
