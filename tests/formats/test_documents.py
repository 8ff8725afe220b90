import gzip
import logging
import os
import random
import re
import sys
import time
import zipfile
from io import BytesIO
from pathlib import Path

import docx
import pytest
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from dynmem.data.transcript import Transcript
from dynmem.errors import DataError
from dynmem.formats.documents import read_document
from dynmem.formats.folders import files_of


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        text = Transcript()
        text.add_file(tmp_path / name)
        return text

    return read


def passages(text):
    """Each passage as "title | fact / fact"."""
    facts, found = text.facts_so_far(), []
    for fact, opens, title in zip(facts, text.passage_opens(0), text.titles(0, len(facts)), strict=True):
        if opens:
            found.append(f"{title} | {fact}" if title else fact)
        else:
            found[-1] += f" / {fact}"
    return found


def pdf(*pages, password=None):
    """Each page is a list of (size of type, height on the page, text), or the bytes that draw it."""
    writer, file = PdfWriter(), BytesIO()
    font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    fonts = {NameObject("/F"): DictionaryObject({NameObject(k): NameObject(v) for k, v in font.items()})}
    for lines in pages:
        page, stream = writer.add_blank_page(600, 800), DecodedStreamObject()
        page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): DictionaryObject(fonts)})
        if not isinstance(lines, bytes):
            lines = "".join(f"BT /F {size} Tf 50 {y} Td ({text}) Tj ET\n" for size, y, text in lines).encode()
        stream.set_data(lines)
        page.replace_contents(stream.flate_encode())
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-128")
    writer.write(file)
    return file.getvalue()


def zipped(name, data):
    with zipfile.ZipFile(file := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, data)
    return file.getvalue()


MARKDOWN = [
    ("- **Zoe** went to the [pier](p.md).\n1. Omar `left`.", ["Zoe went to the pier.", "Omar left."]),
    ("# Ana\n\nShe sings. She acts.\n\n## Work\nAcme", ["Ana | She sings. / She acts.", "Ana > Work | Acme"]),
    ("Ana\n===\nOne\n\nWork\n---\nTwo\n# Bo\nThree", ["Ana | One", "Ana > Work | Two", "Bo | Three"]),
    ("# Buy milk\n# Call *Ana*", ["Buy milk", "Call Ana"]),
    (
        '---\ntitle: "Trip"\ntags: [a]\n---\nWe left.\n## May\nRain.',
        ["Trip | We left.", "Trip > May | Rain."],
    ),
    ("---\nNo front matter.\n\n---\nEnd.", ["No front matter.", "End."]),
    (
        "> [!NOTE]\n> Omar took the lamp and\n> left.\n>\n> > Ines slept.",
        ["Omar took the lamp and\nleft.", "Ines slept."],
    ),
    (
        "- [x] Pay [[Ana Silva|Ana]]\n  - [ ] Ask [[Bo]][^1]\n\n[^1]: He is new.",
        ["Pay Ana", "Ask Bo", "He is new."],
    ),
    ("We meet on ~~Friday~~ Monday.", ["We meet on Monday."]),
    (
        "**Ana:** I moved to Lisbon,\n**Bo:** nice\n**Ana:** yes. At last",
        ["Ana: I moved to Lisbon,", "Bo: nice", "Ana: yes. / At last"],
    ),
    (
        "| What | Limit |\n|-|-:|\n| A `file` | 2 GB. Or less |\n| a \\| b | |",
        ["What: A file; Limit: 2 GB. Or less", "What: a | b"],
    ),
    ("| | Ana | Bo |\n|-|-|-|\n| Age | 3 | 3 |", ["Age; Ana: 3; Bo: 3"]),
    ("```sh\nmake *all*\nmake test\n```\n\n    run_it", ["make *all*", "make test", "run_it"]),
    (
        "[![CI](b.svg)](ci) See [it][x] at <https://a.example/%41>.\n\n[x]: y",
        ["See it at https://a.example/%41."],
    ),
    ("Tom &amp; Jo\\* <b>run</b> <name><!-- x --> 2*3 a_b_c", ["Tom & Jo* run <name> 2*3 a_b_c"]),
    ("<details>\n<summary>Why?</summary>\n\nIt *rained*.\n</details>", ["Why?", "It rained."]),
    ("One  \nTwo\\\nThree<br>\nFour", ["One", "Two", "Three", "Four"]),
    ("# 会议\n\n- **玛丽**去了厨房。约翰走了。", ["会议 | 玛丽去了厨房。 / 约翰走了。"]),
    ("![[a.png]]\nShe ==hates nuts== if a == b.", ["She hates nuts if a == b."]),
]
HTML = [
    (
        "<p>Zoe went\n   to the <a href='p'>pi</a>er.<p>Tom &amp; Jo&nbsp;left",
        ["Zoe went to the pier.", "Tom & Jo left"],
    ),
    ("<title>A &amp; B</title><nav>Home</nav><h2>C</h2>Text<footer>Legal</footer>", ["A & B > C | Text"]),
    (
        "<title>Site</title><h1>Ana<a href=#>¶</a></h1><script>a='<p>b'</script><style>p{}</style>Hi",
        ["Ana | Hi"],
    ),
    (
        "<ul><li hidden>No<li>One<li>Two<img hidden></ul><div role=navigation><div>No</div>No</div>",
        ["One", "Two"],
    ),
    ("<table><tr><th>Who<th>Age<tr><td><p>Ana</p><td> 3 </table>", ["Who: Ana; Age: 3"]),
    ("<table><tr><th colspan=2>Ana<tr><td>a<td>b</table>", ["Ana", "a: b"]),
    ("<table><tr><th>Born<td>1950<tr><th>Home:<td>Porto</table>", ["Born: 1950", "Home: Porto"]),
    ("<table><tr><th>A<th>B<tr><td rowspan=2>x<td>1<tr><td>2</table>", ["A: x; B: 1", "A: x; B: 2"]),
    ("<table><tr><td>Menu<td><h1>News</h1><p>One.<p>Two.</table>", ["Menu", "News | One.", "News | Two."]),
    ("Ana: hi<br>Bo: 1 < 2<![if x]><pre>a\nb</pre>", ["Ana: hi", "Bo: 1 < 2", "a", "b"]),
    ("<h1>One</h2><p>Text</p>", ["One | Text"]),
]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(("content", "expected"), MARKDOWN)
def test_markdown_gives_clean_passages_with_titles(read, content, expected, newline):
    assert passages(read("a.md", content.replace("\n", newline))) == expected


@pytest.mark.parametrize(("content", "expected"), HTML)
def test_html_gives_clean_passages_with_titles(read, content, expected):
    assert passages(read("a.HTML.gz", gzip.compress(content.encode()))) == expected


INLINE = {
    "md": [
        "{}",
        "{}.",
        "**{}**",
        "_{}_",
        "`{}`",
        "[{}](w0 'w1')",
        "<b>{}</b>",
        "&amp; {}",
        "\\* {}",
        "[[{}]]",
    ],
    "html": [
        "{}",
        "{}.",
        "<b>{}</b>",
        "<a href='w0'>{}</a>",
        "&eacute; {}",
        "<!-- w1 -->{}",
        " {}\n",
        "{}<br>",
    ],
}
BLOCKS = {
    "md": ["{}\n{}", "- {}\n\t{}", "> {}\n> {}", "1. {}\n   - {}", "|A|B|\n|-|-|\n|{}|{}|", "## T\n{}  \n{}"],
    "html": [
        "<p>{}<p>{}",
        "<pre>{}\n{}</pre>",
        "<table><th>A<th>B<tr><td>{}<td>{}</table>",
        "<h2>T</h2>{} {}",
    ],
}


@pytest.mark.parametrize("suffix", ["md", "html"])
@pytest.mark.parametrize("seed", range(20))
def test_every_word_is_found_at_its_place_in_the_original(read, suffix, seed):
    rng, numbers = random.Random(seed), iter(range(100, 10_000))

    def phrase():
        return " ".join(rng.choice(INLINE[suffix]).format(f"wé{next(numbers)}") for _ in range(3))

    content = "\n\n".join(rng.choice(BLOCKS[suffix]).format(phrase(), phrase()) for _ in range(15))
    content = content.replace("\n", rng.choice(["\n", "\r\n"]))
    text, found = read(f"a.{suffix}", content), []
    for index, fact in enumerate(text.facts):
        origin = text.origin(index)
        assert origin.line == 1 + content.count("\n", 0, origin.start)
        found += [(word[0], text.locate(index, word.span())) for word in re.finditer(r"wé\d+", fact)]
    assert found == [(word[0], word.span()) for word in re.finditer(r"wé\d+", content)]


@pytest.mark.parametrize("suffix", ["md", "html"])
def test_any_jumble_of_markup_is_read_with_spans_inside_the_file(read, suffix):
    marks = [
        *"*_`[]()<>|\\&#!-~:\t\r\n\n  \xa0",
        "```",
        "[[",
        "](",
        "|-|\n",
        "&lt;",
        "<td>",
        "<table>",
        "<th>",
        "<br>",
    ]
    rng = random.Random(0)
    for _ in range(300):
        content = "".join(rng.choices([*marks, "zq", "zq", "1. ", "> "], k=rng.randrange(40)))
        text = read(f"a.{suffix}", content)
        for index, fact in enumerate(text.facts):
            start, end = text.locate(index, (0, len(fact)))
            assert 0 <= start <= end <= len(content)
            for word in re.finditer("zq", fact):
                assert content[slice(*text.locate(index, word.span()))] in ("zq", ""), content


@pytest.mark.parametrize("suffix", ["md", "html"])
@pytest.mark.parametrize(
    "unit", ["[", "[a](", "*a ", "<a ", "<!--", "<div>", "<table><tr><td>a", "&amp; ", "\n> # a\nb"]
)
def test_endless_nesting_is_read_quickly(read, suffix, unit):
    start = time.process_time()
    read(f"a.{suffix}", "x " + unit * 10_000)
    assert time.process_time() - start < 5


def test_a_pdf_gives_headings_paragraphs_and_page_numbers(read, tmp_path):
    def page(number, *lines):
        return [(8, 780, "Yearly report"), *lines, (10, 20, f"Page {number}")]

    first = [
        (10, 680, "Omar took the lamp and car-"),
        (10, 668, "ried it away. Ines slept."),
        (10, 640, "Mei left."),
    ]
    text = read(
        "a.pdf",
        pdf(page(1, (16, 700, "Lamps"), *first), page(2, (16, 700, "Cups"), (10, 680, "Bo has one."))),
    )
    assert passages(text) == [
        "Yearly report",
        "Lamps | Omar took the lamp and carried it away. / Ines slept.",
        "Lamps | Mei left.",
        "Cups | Bo has one.",
    ]
    assert [text.origin(index).line for index in range(5)] == [1, 1, 1, 1, 2]
    assert read_document(tmp_path / "a.pdf").text[slice(*text.locate(4, (0, 2)))] == "Bo"


def test_a_pdf_that_opens_with_no_password_is_read(read):
    assert read("a.pdf", pdf([(10, 700, "Mei left.")], password="")).facts == ["Mei left."]


def test_a_word_file_gives_headings_rows_and_paragraph_numbers(read, tmp_path):
    file, saved = docx.Document(), BytesIO()
    file.add_heading("Staff", 0)
    file.add_paragraph("Ana runs ").add_run("Acme. She sings.").bold = True
    file.add_heading("Pay", 1)
    for rows in [["Who", "Pay", "Since"], ["Bo", "9", "May"]], [["Total", "9"]]:
        for row, values in zip(file.add_table(len(rows), len(rows[0])).rows, rows, strict=True):
            for cell, value in zip(row.cells, values, strict=True):
                cell.text = value
    file.save(saved)
    text = read("a.docx", saved.getvalue())
    assert passages(text) == [
        "Staff | Ana runs Acme. / She sings.",
        "Staff > Pay | Who: Bo; Pay: 9; Since: May",
        "Staff > Pay | Total: 9",
    ]
    assert text.origin(1).line == 2
    assert read_document(tmp_path / "a.docx").text[slice(*text.locate(0, (9, 13)))] == "Acme"


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.png", lambda: b"\x89PNG\r\n\x1a\n\0", "is a picture"),
        ("a.md", lambda: b"# A\n\0", "not UTF-8 text"),
        ("a.md", lambda: ">" * 5000 + " a", "nested too deeply"),
        ("a.pdf", lambda: pdf(b"0 0 9 9 re f"), "no text layer"),
        ("a.pdf", lambda: pdf([(10, 700, "Hi")], password="x"), "encrypted"),
        ("a.pdf", lambda: pdf([(10, 700, "Hi")])[:300], "damaged"),
        ("a.pdf", lambda: pdf(b"q Q " * 3_000_000), "expands to"),
        ("a.docx", lambda: b"\xd0\xcf\x11\xe0" + bytes(99), "encrypted"),
        ("a.docx", lambda: b"text", "damaged"),
        ("a.docx", lambda: zipped("a.txt", "text"), "not a Word file"),
        ("a.docx", lambda: zipped("word/document.xml", bytes(20_000_000)), "expands to"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(read, name, make, cause):
    with pytest.raises(DataError, match=f"{name}.*{cause}"):
        read(name, make())


def test_a_missing_extra_is_named(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdf", None)
    monkeypatch.delitem(sys.modules, "dynmem.formats.documents.pdf", raising=False)
    with pytest.raises(DataError, match=r"pip install .*\[documents\]"):
        read("a.pdf", b"%PDF")


@pytest.mark.parametrize(
    "names",
    [
        ["day.txt", "day2.txt", "day9.txt", "day10.txt", "week2/a", "week10/a"],
        ["app.log.10.gz", "app.log.2", "app.log.1", "app.log", "syslog.1", "syslog", "v1.1", "v1.2"],
        ["app.log.2024-04-30", "app.log.2024-05-01", "app.log"],
    ],
)
def test_a_folder_is_read_oldest_first(tmp_path, names):
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert [Path(file).relative_to(tmp_path).as_posix() for file in files_of(tmp_path)] == names


def test_a_folder_is_read_without_any_part_of_its_unreadable_files(tmp_path, caplog):
    files = {
        "a.md": b"# A\nOne.",
        "b.txt": b"Half.\n\n" * 999 + b"\xff",
        "c.js": b"x" * 600_000,
        "e": b"Two.",
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    os.mkfifo(tmp_path / "d")
    text, progress = Transcript(), []
    with caplog.at_level(logging.WARNING, "dynmem.reading"):
        text.add_file(tmp_path, progress.append)
    assert (passages(text), progress) == (["A | One.", "Two."], [8, 12])
    assert [text.origin(index).source for index in range(2)] == [
        str(tmp_path / name) for name in ("a.md", "e")
    ]
    assert all(
        str(tmp_path / n) in note for n, note in zip(["b.txt", "c.js", "d"], caplog.messages, strict=True)
    )


def test_a_folder_with_nothing_to_read_is_refused(tmp_path):
    with pytest.raises(DataError, match="has no files"):
        Transcript().add_file(tmp_path)
    (tmp_path / "a.png").write_bytes(b"\0")
    with pytest.raises(DataError, match=r"no text that can be read.*a\.png"):
        Transcript().add_file(tmp_path)


def test_a_full_memory_stops_a_folder(tmp_path, monkeypatch):
    monkeypatch.setattr("dynmem.limits.FACTS", 1)
    for name in "ab":
        (tmp_path / name).write_text("One.")
    with pytest.raises(DataError, match="the memory is over"):
        Transcript().add_file(tmp_path)
