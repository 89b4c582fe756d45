"""Writes workbooks, and queries files as the analyst's worker does, without the cost of its process."""

import tempfile
from pathlib import Path
from zipfile import ZipFile

from moot_agents.builtin.analyst.database import Database
from moot_agents.builtin.analyst.query import run_query
from moot_agents.builtin.analyst.sources import Sources


def query(folder, sql):
    with tempfile.TemporaryDirectory() as scratch:
        database = Database(Path(scratch))
        with database.db:
            return run_query(database, Sources(folder, {}), sql)


def write_workbook(path, sheets):
    """A tuple is a date, given as the spreadsheet's count of days."""

    def cell(value):
        if isinstance(value, str) and value.startswith("#"):
            return f'<c r="B3" t="e"><f>1/0</f><v>{value}</v></c>'
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{value}</t></is></c>'
        return f'<c s="1"><v>{value[0]}</v></c>' if isinstance(value, tuple) else f"<c><v>{value}</v></c>"

    office = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    main = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    links = '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{}</Relationships>'
    listed = related = ""
    with ZipFile(path, "w") as book:
        for n, (name, rows) in enumerate(sheets.items(), 1):
            listed += f'<sheet name="{name}" sheetId="{n}" r:id="r{n}"/>'
            related += f'<Relationship Id="r{n}" Type="{office}/worksheet" Target="worksheets/sheet{n}.xml"/>'
            data = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
            book.writestr(f"xl/worksheets/sheet{n}.xml", f"<worksheet {main}><sheetData>{data}</sheetData></worksheet>")
        top = f'<Relationship Id="r" Type="{office}/officeDocument" Target="xl/workbook.xml"/>'
        book.writestr("_rels/.rels", links.format(top))
        book.writestr("xl/workbook.xml", f'<workbook {main} xmlns:r="{office}"><sheets>{listed}</sheets></workbook>')
        book.writestr("xl/_rels/workbook.xml.rels", links.format(related))
        styles = '<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs>'
        book.writestr("xl/styles.xml", f"<styleSheet {main}>{styles}</styleSheet>")
