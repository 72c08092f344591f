"""Small Excel 2003 XML workbooks."""

NAMESPACES = (
    'xmlns="urn:schemas-microsoft-com:office:spreadsheet" xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet"'
    ' xmlns:x="urn:schemas-microsoft-com:office:excel" xmlns:html="http://www.w3.org/TR/REC-html40"'
)


def cell(value, type=None, inside="", **attributes):
    type = type or ("String" if isinstance(value, str) else "Number")
    data = "" if value is None else f'<Data ss:Type="{type}">{value}</Data>'
    return f"<Cell{_attributes(attributes)}>{data}{inside}</Cell>"


def row(*cells, **attributes):
    written = (found if str(found).startswith("<Cell") else cell(found) for found in cells)
    return f"<Row{_attributes(attributes)}>{''.join(written)}</Row>"


def sheet(*rows, name="Data", options=""):
    options = (
        options and f'<WorksheetOptions xmlns="urn:schemas-microsoft-com:office:excel">{options}</WorksheetOptions>'
    )
    return f'<Worksheet ss:Name="{name}"><Table>{"".join(rows)}</Table>{options}</Worksheet>'


def style(id, format):
    return f'<Style ss:ID="{id}"><NumberFormat ss:Format="{format}"/></Style>'


def workbook(*sheets, styles="", head="", encoding="utf-8"):
    prolog = f'<?xml version="1.0" encoding="{encoding}"?>\n<?mso-application progid="Excel.Sheet"?>\n'
    return f"{prolog}<Workbook {NAMESPACES}>{head}<Styles>{styles}</Styles>{''.join(sheets)}</Workbook>".encode(
        encoding
    )


def _attributes(attributes):
    return "".join(f' ss:{name}="{value}"' for name, value in attributes.items())
