import io
import random
import zipfile

import pytest

from judging import CASE, produce, verdict
from skill_bench import checks
from skill_bench.formats import office
from skill_bench.formats.documents import decode, document_text
from skill_bench.model import Answer, Item, Truth


def package(parts, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return data.getvalue()


def links(**targets):
    """Each id is a kind of part and a digit."""
    rows = (f'<Relationship Id="{key}" Type="x/{key[:-1]}" Target="{target}"/>' for key, target in targets.items())
    return f"<Relationships>{''.join(rows)}</Relationships>"


def word(body, prolog=""):
    return {"word/document.xml": f'{prolog}<document xmlns="urn:w"><body>{body}</body></document>'}


def paragraph(text, settings=""):
    return f"<p><pPr>{settings}</pPr><r><t>{text}</t></r></p>"


WORKBOOK = {
    "xl/workbook.xml": '<workbook xmlns:r="urn:r"><sheets><sheet name="Q3" r:id="worksheet1"/></sheets></workbook>',
    "xl/_rels/workbook.xml.rels": links(worksheet1="/xl/s.xml", sharedStrings1="t.xml", styles1="f.xml"),
    "xl/t.xml": "<sst><si><r><t>Reg</t></r><r><t>ion</t></r></si><si><t>unused</t></si></sst>",
    "xl/f.xml": '<s><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="10"/></cellXfs></s>',
    "xl/s.xml": """<worksheet><row><c r="A1" t="s"><v>0</v></c><c r="C1" t="inlineStr"><is><t>a|b</t></is></c></row>
        <row><c s="1"><v>45292</v></c><c s="2"><v>0.07</v></c><c><v>0.30000000000000004</v></c></row>
        <row><c><f>SUM(C2)</f><v/></c></row></worksheet>""",
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_encodings(encoding):
    assert document_text("a.txt", "Köln’s\r\n€5".encode(encoding)) == "Köln’s\n€5"


def test_a_stray_control_character_does_not_make_a_binary():
    assert document_text("a.txt", b"A line from an old export\0") == "A line from an old export\0"


def test_a_byte_order_mark_decides_the_encoding():
    assert decode("\ufeffKöln".encode("utf-16-be")) == "Köln"
    assert document_text("a.txt", "Köln, with no mark".encode("utf-16-le")) is None


@pytest.mark.parametrize("data", [b"%PDF-1.4 text", b"\x89PNG", b"a\0\0\0\1\2", package({"a": "b"}), b"PK\3\4cut"])
def test_a_binary_has_no_text(data):
    assert document_text("a.docx", data) is None


def test_word():
    split = "<p><r><t>guar</t></r><del><r><t>gone</t></r></del><ins><r><t>antee</t></r></ins></p>"
    table = f"<tbl><tr><tc>{paragraph('a')}</tc></tr><tr><tc>{paragraph('1')}{paragraph('2')}</tc></tr></tbl>"
    body = paragraph("Title", '<pStyle val="Heading2"/>') + split + paragraph("point", "<numPr/>") + table
    assert document_text("A.DOCX", package(word(body))) == "## Title\n\nguarantee\n\n- point\n\n| a |\n| --- |\n| 1 2 |"


def test_excel():
    assert document_text("a.xlsx", package(WORKBOOK)).split("\n") == [
        *("# Q3", "", "| Region |  | a\\|b |", "| --- | --- | --- |", "| 2024-01-01 | 7% | 0.3 |", "| =SUM(C2) |")
    ]


def test_a_title_row_is_no_header_and_a_placeholder_is_no_result():
    rows = "<row><c><v>2024</v></c></row><row><c><v>1</v></c><c><f>A2</f><v>0</v></c></row>"
    workbook = WORKBOOK["xl/workbook.xml"].replace("<sheets>", '<calcPr fullCalcOnLoad="1"/><sheets>')
    data = package({**WORKBOOK, "xl/workbook.xml": workbook, "xl/s.xml": f"<worksheet>{rows}</worksheet>"})
    assert document_text("a.xlsx", data) == "# Q3\n\n2024\n\n| 1 | =A2 |\n| --- | --- |"


def test_a_merged_cell_keeps_its_row_under_the_headers():
    merged = f'<tc><tcPr><gridSpan val="2"/></tcPr>{paragraph("Total")}</tc><tc>{paragraph("9")}</tc>'
    header = "".join(f"<tc>{paragraph(title)}</tc>" for title in "abc")
    data = package(word(f"<tbl><tr>{header}</tr><tr>{merged}</tr></tbl>"))
    assert document_text("a.docx", data).endswith("| Total |  | 9 |")


def sheet_text(rows):
    """`rows` maps row numbers to their cells' texts."""
    cells = {number: "".join(f"<c><is><t>{text}</t></is></c>" for text in row) for number, row in rows.items()}
    sheet = "".join(f'<row r="{number}">{row}</row>' for number, row in cells.items())
    return document_text("a.xlsx", package({**WORKBOOK, "xl/s.xml": f"<worksheet>{sheet}</worksheet>"}))


def test_tables_on_one_sheet_keep_their_own_headers():
    rows = {1: ["Sales"], 3: ["Orders", "14"], 5: ["By region"], 6: ["Region", "Sum"], 7: ["N", "7"], 9: ["Total", "7"]}
    assert sheet_text(rows).split("\n\n")[1:] == [
        "Sales",
        "| Orders | 14 |\n| --- | --- |",
        "By region",
        "| Region | Sum |\n| --- | --- |\n| N | 7 |\n| Total | 7 |",
    ]


def test_a_stored_line_break_is_a_space():
    assert "| net sales | b |" in sheet_text({1: ["net_x000D_ sales", "b"]})


@pytest.mark.parametrize(("code", "shown"), [("0 USD", "42"), ("0.0_h", "42"), ("d mmm yyyy", "1900-02-10")])
def test_a_letter_in_a_number_format_makes_no_date(code, shown):
    formats = f'<numFmts><numFmt numFmtId="164" formatCode="{code}"/></numFmts>'
    styles = f'<s>{formats}<cellXfs><xf numFmtId="164"/></cellXfs></s>'
    sheet = "<worksheet><row><c><v>42</v></c></row></worksheet>"
    assert f"| {shown} |" in document_text("a.xlsx", package({**WORKBOOK, "xl/f.xml": styles, "xl/s.xml": sheet}))


def test_slides_come_in_the_order_shown():
    order = '<sldIdLst><sldId r:id="slide2" id="9"/><sldId id="8" r:id="slide1"/></sldIdLst>'
    parts = {
        "ppt/presentation.xml": f'<presentation xmlns:r="urn:r">{order}</presentation>',
        "ppt/_rels/presentation.xml.rels": links(slide1="1.xml", slide2="2.xml"),
        "ppt/1.xml": f"<sld><sp>{paragraph('Last')}</sp></sld>",
        "ppt/2.xml": f'<sld><sp><nvSpPr><nvPr><ph type="title"/></nvPr></nvSpPr>{paragraph("First")}</sp></sld>',
    }
    assert document_text("a.pptx", package(parts)) == "# First\n\nLast"


def test_a_chart_gives_its_title_and_values():
    def points(tag, *values):
        listed = "".join(f'<pt idx="{index}"><v>{value}</v></pt>' for index, value in enumerate(values))
        return f"<{tag}><ref><cache>{listed}</cache></ref></{tag}>"

    series = points("tx", "Sales") + points("cat", "East", "West") + points("val", 19.2, 7)
    chart = f"<chartSpace><title>{paragraph('Q3')}</title><ser>{series}</ser></chartSpace>"
    parts = {**word(""), "word/_rels/document.xml.rels": links(chart1="c.xml"), "word/c.xml": chart}
    table = "| Category | Sales |\n| --- | --- |\n| East | 19.2 |\n| West | 7 |"
    assert document_text("a.docx", package(parts)) == f"Q3\n\n{table}"


@pytest.mark.parametrize("limit", ["MAX_UNPACKED_BYTES", "MAX_TAGS", "MAX_CHARACTERS"])
def test_past_a_limit_nothing_is_read(monkeypatch, limit):
    monkeypatch.setattr(office, limit, 20)
    assert document_text("a.xlsx", package(WORKBOOK)) is None


def test_what_could_expand_without_limit_is_refused():
    assert document_text("a.docx", package(word(paragraph("&e;"), '<!DOCTYPE d [<!ENTITY e "x">]>'))) is None
    assert document_text("a.docx", package(word(paragraph("x")), zipfile.ZIP_BZIP2)) is None
    assert document_text("a.docx", package(word("<a>" * 5000 + "</a>" * 5000))) is None


def test_a_damaged_file_is_read_whole_or_not_at_all():
    rng, sound = random.Random(7), package(word(paragraph("whole")))
    for _ in range(1000):
        data = bytearray(sound)
        data[rng.randrange(4, len(data))] = rng.randrange(256)
        assert document_text("a.docx", bytes(data)) in ("whole", None)


def on_file(folder, name, content, kind, **spec):
    files = produce(folder, {name: package(content) if isinstance(content, dict) else content})
    return verdict(kind, "", files=files, **{"path" if kind == "file" else "in": name}, **spec)


@pytest.mark.parametrize(
    ("kind", "spec", "without_result", "with_result"),
    [
        ("number", {}, "deferred", "pass"),
        ("file", {"contains": ["Total", "1500"]}, "deferred", "pass"),
        ("required", {"terms": ["1500"]}, "deferred", "pass"),
        ("regex", {"pattern": r"Total \| \d"}, "deferred", "pass"),
        ("forbidden", {"terms": ["#REF!"]}, "deferred", "pass"),
        ("required", {"terms": ["1200"]}, "pass", "pass"),
        ("required", {"terms": ["1500", "South"]}, "fail", "fail"),
    ],
)
def test_a_formula_without_its_result_is_left_to_a_grader(tmp_path, kind, spec, without_result, with_result):
    item = Item("c1", kind, spec={"path": "a.xlsx", "in": "a.xlsx", **spec})
    if kind == "number":
        item = Item("c1", kind, spec={"in": "a.xlsx", "label": "total", "truth": 1500}, truth=Truth(1500, "given"))
    for result, expected in (("", without_result), ("1500", with_result)):
        rows = {"Region": "<is><t>Amount</t></is>", "N": "<v>1200</v>", "Total": f"<f>B2+300</f><v>{result}</v>"}
        sheet = "".join(f"<row><c><is><t>{name}</t></is></c><c>{cell}</c></row>" for name, cell in rows.items())
        files = produce(tmp_path, {"a.xlsx": package({**WORKBOOK, "xl/s.xml": f"<worksheet>{sheet}</worksheet>"})})
        assert checks.judge(item, CASE, Answer("", files)).verdict == expected


@pytest.mark.parametrize("mark", ["#", "|", "-", "---", "["])
def test_only_a_mark_that_was_typed_is_found(tmp_path, mark):
    body = paragraph("Plan", '<pStyle val="Heading1"/>') + paragraph("point", "<numPr/>")
    body += "<p><fldSimple instr='HYPERLINK \"https://a.test/#b\"'><r><t>link</t></r></fldSimple></p>"
    for cell, expected in (("a", "pass"), (f"a {mark} b", "fail")):
        table = f"<tbl><tr><tc>{paragraph(cell)}</tc></tr></tbl>"
        assert on_file(tmp_path, "a.docx", word(body + table), "forbidden", terms=[mark]) == expected


@pytest.mark.parametrize(
    "link",
    [
        '<hyperlink id="hyperlink1"><r><t>source</t></r></hyperlink>',
        '<r><rPr><hlinkClick id="hyperlink1"/></rPr><t>source</t></r>',
        '<r><instrText> HYPERLINK "https://a.test/b (c)" </instrText></r><r><t>source</t></r>',
    ],
)
def test_a_hyperlink_keeps_its_address(tmp_path, link):
    parts = word(f'<p>{link}<hyperlink anchor="top"><r><t> top</t></r></hyperlink></p>')
    parts["word/_rels/document.xml.rels"] = links(hyperlink1="https://a.test/b (c)")
    assert document_text("a.docx", package(parts)) == "[source](https://a.test/b%20%28c%29) top"
    assert on_file(tmp_path, "a.docx", parts, "count", of="links", min=1, max=1) == "pass"


def test_a_cell_keeps_its_link():
    sheet = '<s><row><c r="A1"><is><t>a</t></is></c></row>'
    sheet += '<hyperlinks><hyperlink ref="A1" id="hyperlink1"/></hyperlinks></s>'
    parts = {**WORKBOOK, "xl/s.xml": sheet, "xl/_rels/s.xml.rels": links(hyperlink1="https://a.test")}
    assert "| [a](https://a.test) |" in document_text("a.xlsx", package(parts))


@pytest.mark.parametrize("name", ["a.docx", "a.XLSX", "a.pdf"])
def test_text_under_another_name_is_not_that_kind_of_file(tmp_path, name):
    assert on_file(tmp_path, name, "# Plan", "file") == "fail"
    assert on_file(tmp_path, name, "# Plan", "file", contains="Plan") == "fail"
    assert on_file(tmp_path, name, "# Plan", "required", terms="Plan") == "fail"
    assert on_file(tmp_path, name, "# Plan", "file", absent=True) == "fail"
