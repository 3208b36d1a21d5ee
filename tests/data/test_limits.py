import gzip
import io
import zipfile

import polars as pl
import pyarrow.parquet as pq
import pytest
from support.files import HEADER, NEW_YORK, left_out, lines, save

import wherenext as wn
from wherenext.data import limits

FRAME = pl.DataFrame({"user": ["a"], "place": "p", "time": "2012-04-03 08:00", **NEW_YORK})


def workbook_with(old, new):
    FRAME.write_excel(whole := io.BytesIO())
    changed = io.BytesIO()
    with zipfile.ZipFile(whole) as source, zipfile.ZipFile(changed, "w", 8) as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(old, new))
    return changed.getvalue()


def parquet_of(frame):
    frame.write_parquet(content := io.BytesIO())
    return content.getvalue()


PAST_A_LIMIT = {
    "line": lambda: f"{HEADER}\n{'x' * (limits.LONGEST_LINE + 1)}\n".encode(),
    "late line": lambda: "\n".join([HEADER, *lines(9000), "x" * 2_000_000, ""]).encode(),
    "columns": lambda: (HEADER + ",x" * limits.MOST_COLUMNS + "\n").encode(),
    "keys": lambda: b"".join(b'{"k%d": 1}\n' % n for n in range(3000)),
    "gzip": lambda: gzip.compress(HEADER.encode() + b"\n" * 3_000_000),
    "parquet": lambda: parquet_of(pl.select(user=pl.repeat(1, 500_000))),
    "parquet text": lambda: parquet_of(FRAME.with_columns(name=pl.lit("x" * 3_000_000))),
    "zip": lambda: workbook_with(b"<sheetData>", b"<sheetData>" + b" " * 3_000_000),
    "far cell": lambda: workbook_with(b'r="E2"', b'r="XFD1048576"'),
    "far row": lambda: workbook_with(
        b"</sheetData>", b'<row r="999999">' + b"<c><v>1</v></c>" * 99 + b"</row></sheetData>"
    ),
    "strings": lambda: workbook_with(b'uniqueCount="', b'uniqueCount="99999999999'),
}


@pytest.mark.parametrize("case", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused(tmp_path, monkeypatch, case):
    monkeypatch.setattr(limits, "FREE_EXPANSION", 1_000_000)
    (path := tmp_path / "file").write_bytes(PAST_A_LIMIT[case]())
    with pytest.raises(wn.InputError, match="limit"):
        wn.read(path)


def test_an_overlong_id_is_unusable(tmp_path):
    rows = [f"{'é' * length},p,2012-04-03 08:00,40,-74" for length in (256, 257)]
    checkins = wn.read(save(tmp_path, [HEADER, *rows]), allow_unusable=True)
    assert [(count, line) for _, count, line in left_out(checkins)] == [(1, 3)]


@pytest.mark.parametrize("form", ["parquet", "excel", "json", "gzip"])
def test_a_file_cut_in_half_is_refused(form):
    whole = io.BytesIO(gzip.compress(FRAME.write_csv().encode()) if form == "gzip" else b"")
    if form != "gzip":
        getattr(FRAME, f"write_{form}")(whole)
    with pytest.raises(wn.InputError, match=r"cut short|not valid JSON"):
        wn.read(io.BytesIO(whole.getvalue()[: len(whole.getvalue()) // 2]))


@pytest.mark.parametrize(("at", "words"), [(7, "limit"), (12, "claims more")])
def test_a_parquet_page_that_asks_for_gigabytes_never_reaches_the_parser(at, words):
    """The first page's unpacked size, and the number of words in its dictionary."""
    pq.write_table(FRAME.select("user").to_arrow(), content := io.BytesIO(), compression="zstd")
    whole = content.getvalue()
    claims = whole[:at] + b"\xfe\xff\xff\xff\x0f" + whole[at + 1 :]
    with pytest.raises(wn.InputError, match=words):
        wn.read(io.BytesIO(claims))


@pytest.mark.parametrize("version", ["1.0", "2.0"])
def test_parquet_in_many_pages_and_row_groups_passes_the_check(version):
    frame = wn.generate_city(10).to_frame()
    table = frame.with_columns(flag=True, tags=pl.concat_list("user", "place"), no=None).to_arrow()
    options = {"data_page_size": 100, "write_batch_size": 50, "write_page_index": True}
    with pq.ParquetWriter(
        content := io.BytesIO(), table.schema, data_page_version=version, **options
    ) as writer:
        writer.write_table(table.slice(0, 0))
        writer.write_table(table, row_group_size=250)
    assert wn.read(io.BytesIO(content.getvalue())).to_frame().equals(frame)


def test_packed_parquet_is_named_for_what_it_is():
    with pytest.raises(wn.InputError, match="Unpack it first"):
        wn.read(io.BytesIO(gzip.compress(parquet_of(FRAME))))


def test_an_arrow_file_never_reaches_its_parser():
    with pytest.raises(wn.InputError, match="Save it as Parquet"):
        wn.read(io.BytesIO(FRAME.write_ipc(None).getvalue()))


@pytest.mark.parametrize("column", FRAME.columns)
def test_a_time_beyond_any_calendar_is_unusable_in_any_column(column):
    far = pl.Series(column, [2**63 - 1]).cast(pl.Datetime("ms"))
    with pytest.raises(wn.InputError, match="cannot be used"):
        wn.read(FRAME.with_columns(far))


@pytest.mark.parametrize(("encoding", "half"), [("UTF7", "+2AA-"), ("unicode_escape", "\\ud800")])
def test_an_encoding_that_can_give_half_a_character_is_refused(tmp_path, encoding, half):
    FRAME.with_columns(place=pl.lit(half)).write_csv(tmp_path / "visits.csv")
    with pytest.raises(wn.InputError, match="Unknown encoding"):
        wn.read(tmp_path / "visits.csv", encoding=encoding)
