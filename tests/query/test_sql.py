"""What SQL answers, and what it refuses."""

import os
import sqlite3

import pytest

import unabridged
from unabridged import LimitError, Limits, QueryError

from builders import xlsx

SALES = [
    ["Country", "Units Sold", "Profit", "Revenue", "Price"],
    ["Österreich", 3, 1, 4, 0.1],
    ["France", 5, 3, 4, 0.2],
    ["Chile", 2, 2, 8, None],
    ["Total", 10, 6, 16, None],
]
MIXED = (
    b'Item,Amount,Day\nRent,"1,200",2024-01-31\nRefund,(300),2024-02-01\n'
    b"Fee,90,2024-03-05\nTax,see below,2024-03-06\n"
    b"Toll,ask Ann,2024-03-07\n"
)
ENDLESS = "with recursive n(i) as (select 1 union all select i + 1 from n) "


def book(**sheets):
    return xlsx.workbook({name: xlsx.worksheet(xlsx.rows(*rows)) for name, rows in sheets.items()})


def query(sql, data=None, name=None, **limits):
    with unabridged.open(data or book(Sales=SALES), name=name, limits=Limits(**limits)) as document:
        return document.query(sql)


def on_mixed(sql):
    with unabridged.open(MIXED, name="costs.csv") as document:
        return document.query(sql.replace("TABLE", document.tables()[0].name))


def test_a_row_has_its_address_and_says_whether_it_is_a_total():
    result = query("select Country, _address, _total from Sales where Revenue > 4")
    assert result.columns == ["Country", "_address", "_total"]
    assert result.rows == [("Chile", "Sales!A4:E4", 0), ("Total", "Sales!A5:E5", 1)]
    assert [(table.name, table.address) for table in result.tables] == [("Sales", "Sales!A1:E5")]


@pytest.mark.parametrize(
    ("sql", "rows"),
    [
        ("select Profit/Revenue from Sales limit 2", [(0.25,), (0.75,)]),
        ("select 1 + 6 / 4 * 2, 'a/b' /* c/d */ ; -- e/f", [(4.0, "a/b")]),
        ("select sum(Price), total(Price), avg(Profit) from Sales where not _total", [(0.3, 0.3, 2.0)]),
        ("select sum(column1) from (values (1000.1), (-1000))", [(0.1,)]),
        ("select sum(column1) from (values (9007199254740993), (2))", [(9007199254740995,)]),
        ("select sum(Price), total(Price), avg(Price) from Sales where Price is null", [(None, 0.0, None)]),
        ("select sum(column1) from (values (9000000000000.01), (-9000000000000))", [(0.01,)]),
        ("select sum(distinct Revenue) from Sales", [(28,)]),
        (ENDLESS + "select sum(0.01) from (select i from n limit 5000)", [(50.0,)]),
        ("select sum(Profit) over (rows 1 preceding) from Sales", [(1,), (4,), (5,), (8,)]),
        (
            "select sum(Price) over (rows between 1 preceding and 1 preceding) from Sales",
            [(None,), (0.1,), (0.2,), (None,)],
        ),
        ("with best as (select max(Profit) p from Sales) select p from best", [(6,)]),
        ("select lower(Country), upper('é') from Sales where Country like 'öst_r%'", [("österreich", "É")]),
        ("select value from json_each('[7]')", [(7,)]),
        ("select name, rows, labels from _tables", [("Sales", 4, "Österreich; France; Chile; Total")]),
    ],
)
def test_answers(sql, rows):
    assert query(sql).rows == rows


def test_a_result_names_its_columns_as_the_sql_wrote_them():
    assert query('select sum("Units Sold")/2, "Units Sold" from Sales').columns == ['sum("Units Sold")/2', "Units Sold"]


def test_an_aggregate_over_total_rows_says_so():
    (warning,) = query("select sum(Profit) from Sales").warnings
    assert warning == '"Sales" has 1 total row, which the SQL does not leave out. To do so, add: where not _total.'
    assert not query("select sum(Profit) from Sales where not _total").warnings
    assert not query("select Profit from Sales").warnings


def test_a_misspelt_quoted_column_is_an_error_that_lists_the_nearest_first():
    with pytest.raises(QueryError, match=r'no column "Unit Sold". "Sales" has "Units Sold", .*"Country"'):
        query('select count(*) from Sales where "Unit Sold" > 1')


def test_a_wrong_table_is_an_error_that_lists_some_of_the_right_ones():
    data = book(**{f"Region number {n}": SALES for n in range(200)}, Orders=SALES)
    with pytest.raises(QueryError, match=r'The tables are "Orders", .* and \d+ more') as error:
        query("select * from Ordres", data)
    assert len(str(error.value)) < 1500


@pytest.mark.parametrize(
    "sql",
    [
        "select sum(Amount) from TABLE",
        "select avg(a) from (select Amount as a from TABLE)",
        "select Item from TABLE where Amount > 100",
        "select Item from TABLE t where -100 > t.Amount",
        "select Item from TABLE where Amount not between 1 and 100",
        "select Item from TABLE group by Item having max(Amount) > 100",
        "select sum(Amount * 2) from TABLE",
        "select max(Amount) from TABLE",
        "select Item from TABLE order by Amount",
        "select sum(Amount) filter (where Item > 'R') over () from TABLE",
        "select round(Amount) from TABLE",
        "with c as (select Item, t.Amount as a from TABLE t) select a * 2 from c",
        "select cast(Amount as real) from TABLE",
    ],
)
def test_text_is_not_taken_for_a_number(sql):
    with pytest.raises(QueryError, match='"Amount_number" has its numbers'):
        on_mixed(sql)


def test_a_mixed_column_has_its_numbers_beside_it():
    assert on_mixed("select sum(Amount_number) from TABLE").rows == [(990,)]
    result = on_mixed("select Amount from TABLE where Item = 'Refund'")
    assert result.rows == [("(300)",)]
    assert result.warnings[0].startswith('"Amount" mixes kinds of value')


def test_a_text_function_is_not_compared_with_a_number():
    with pytest.raises(QueryError, match="strftime gives text"):
        on_mixed("select * from TABLE where strftime('%Y', date(Day)) in (2023, 2024)")
    sql = "select count(*) from TABLE where cast(strftime('%m', Day) as integer) = 3 and 0 + strftime('%d', Day) > 5"
    assert on_mixed(sql).rows == [(2,)]


def test_dates_suit_the_date_functions_and_are_no_numbers():
    assert on_mixed("select date(Day, '+1 day') from TABLE where Day < '2024-02-01'").rows == [("2024-02-01",)]
    for sql in (
        "select * from TABLE where Day = 2024",
        "select max(Day) - min(Day) from TABLE",
        "select * from TABLE where Day > '1/31/2024'",
    ):
        with pytest.raises(QueryError, match="julianday"):
            on_mixed(sql)


@pytest.mark.parametrize(
    "sql",
    [
        "attach 'other.db' as other",
        "vacuum into 'copy.db'",
        "pragma temp_store = file",
        "select * from pragma_database_list",
        "select load_extension('nothing')",
        "create temp table t(a)",
        "with a as (select 1) delete from Sales",
        "with a as (select 1) insert into Sales(Profit) values (1)",
        "select 1; select 2",
        "select '\0'",
        "select '\ud800'",
        "select ?",
        'select "open',
        "",
    ],
)
def test_all_but_one_select_is_refused(sql, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(QueryError):
        query(sql)
    assert os.listdir() == []


@pytest.mark.parametrize(
    "sql",
    [ENDLESS + "select count(*) from n", "select instr(hex(zeroblob(5000000)), hex(zeroblob(2000000)) || '1')"],
    ids=["many steps", "one long call"],
)
def test_a_query_ends_at_its_deadline(sql):
    with pytest.raises(LimitError, match="query_seconds=N"):
        query(sql, query_seconds=1)


@pytest.mark.parametrize(
    "sql",
    [
        ENDLESS + "select randomblob(1000) from n order by 1",
        ENDLESS + "select group_concat(hex(randomblob(1000))) from (select i from n limit 9000)",
        "with recursive n(i) as (select 1 union select randomblob(1000) from n) select count(*) from n",
        "select hex(zeroblob(50000000))",
    ],
)
def test_memory_is_capped_for_the_query_alone(sql):
    with pytest.raises(LimitError, match="query_bytes=N"):
        query(sql, query_bytes=4_000_000)
    own = sqlite3.connect(":memory:")
    assert own.execute("pragma hard_heap_limit").fetchone() == (0,)
    own.close()


def test_a_result_says_which_limit_cut_it():
    result = query(ENDLESS + "select i from n", query_rows=3)
    assert (result.rows, result.cut) == ([(1,), (2,), (3,)], "query_rows")
    assert query("select * from Sales", query_rows=4).cut == ""
    result = query(ENDLESS + "select hex(zeroblob(500000)) from n", query_bytes=4_000_000)
    assert (len(result.rows), result.cut) == (3, "query_bytes")


def test_names_from_the_document_stay_text():
    rows = [['a"); drop table x; --', "_address", "b`c/d", "_TOTAL"], [1, 2, 3, 4], [5, 6, 7, 8]]
    with unabridged.open(book(sqlite_master=rows, _tables=rows)) as document:
        names = [name for (name,) in document.query("select name from _tables").rows]
        assert len(names) == 2
        for name in names:
            result = document.query(f'select "a""); drop table x; --", "b`c/d", _total, * from "{name}"')
            assert result.rows[0][:7] == (1, 3, 0, 1, 2, 3, 4)


def test_a_table_too_wide_for_sqlite_goes_on_in_another():
    data = book(Wide=[[f"c{n}" for n in range(2100)], *([n + half for n in range(2100)] for half in (0.5, 1.5))])
    assert query("select c5, c2099 from Wide join Wide_from_1999 on Wide.rowid = Wide_from_1999.rowid", data).rows == [
        (5.5, 2099.5),
        (6.5, 2100.5),
    ]


@pytest.mark.parametrize(
    "sql", ["sum(2024) from T", "2024 - 1 from T", "* from T order by 'Item' desc", "* from T where 'Item' = 'Tea'"]
)
def test_a_constant_is_not_taken_for_the_column_of_its_name(sql):
    data = book(T=[["Item", "2023", "2024"], ["Tea", 1.5, 2024], ["Rice", 2.5, 7]])
    with pytest.raises(QueryError, match="and no column"):
        query(f"select {sql}", data)
    assert query("""select 'Item', Item from T where "2024" = 2024""", data).rows == [("Item", "Tea")]


def test_a_wrong_table_among_few_is_answered_with_their_columns():
    with pytest.raises(QueryError, match=r'The tables are "Sales" \("Country", "Units Sold"'):
        query("select * from data")


ORDERS = (
    b"Id,At,Day,Paid,Code,Land\n1,2024-01-31 10:00:00,2024-01-31,TRUE,007,Germany\n"
    b"2,2024-02-01 00:00:00,2024-02-01,FALSE,012,France\n3,2024-02-01 09:30:00,2024-02-01,TRUE,100,Chile\n"
    b"4,2024-05-02 08:00:00,2024-05-02,TRUE,,Peru\n"
)


def on_orders(sql):
    return query(sql, ORDERS, "orders.csv")


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("(Id+1)/2", 2),
        ("(Id-2)/3+1", 1),
        ("(cast(strftime('%m', Day) as integer)+2)/3", 2),
        ("cast(Id as int)/3", 1),
        ("2024/10*10 + (2024/100)*100 + 5*(Id/5)", 4020),
        ("(select Id from orders limit 3/2 offset (select count(*)/3 from orders where Id/8 > 0))", 2),
        ("(Id+1)/2.0", 2.5),
        ("sum(Id+1)/2", 2.5),
        ("(Id+Id+Id)/8", 1.5),
        ("(Id-1)/4*100", 75),
        ("10*(Id-1)/4", 7.5),
        ("round(Id/5)*5", 5),
        ("cast(Id as integer)/100", 0.04),
        ("count(*)/count(*)/8", 0.125),
    ],
)
def test_a_division_drops_its_remainder_only_where_that_is_plainly_meant(expression, value):
    result = on_orders(f"select {expression} from orders where Id = 4")
    assert (result.columns, result.rows) == ([expression], [(value,)])


@pytest.mark.parametrize(
    ("condition", "ids"),
    [
        ("At = '2024-01-31T10:00:00'", [1]),
        ("At >= '2024-01-31T09:00' and '2024-02-01 09:30' >= At", [1, 2, 3]),
        ("At = '2024-02-01'", [2]),
        ("At > date('2024-02-01')", [3, 4]),
        ("At between '2024-01-01' and '2024-02-01'", [1, 2]),
        ("At in ('2024-02-01', '2024-01-31T10:00')", [1, 2]),
        ("At not in ('2024-02-01', '2024-01-31T10:00')", [3, 4]),
        ("At like '2024-02-01T09%'", [3]),
        ("Day = '2024-02-01T00:00:00'", [2, 3]),
        ("date(At) = '2024-02-01'", [2, 3]),
        ("Paid = false or Paid = '0'", [2]),
        ("cast(Code as integer) > 10 and Code * 1 < 100", [2]),
    ],
)
def test_conditions(condition, ids):
    assert on_orders(f"select Id from orders where {condition}").rows == [(one,) for one in ids]
    assert on_orders(f"select {condition} from orders").columns == [condition]


@pytest.mark.parametrize(
    ("condition", "warning"),
    [
        ("At <= '2024-02-01'", 'compare date("At")'),
        ("'2024-02-01' >= At", 'compare date("At")'),
        ("At between '2024-01-01' and '2024-02-01'", "'2024-02-01' is that day's midnight"),
        ("Land = 'germany '", "has 'Germany'"),
        ("Land in ('Peru', 'CHILE')", "has 'Chile'"),
        ("(Id-1)/4 > 0", "write /4.0"),
    ],
)
def test_a_likely_slip_has_a_warning(condition, warning):
    (found,) = on_orders(f"select Id from orders where {condition}").warnings
    assert warning in found


def test_a_sound_condition_has_no_warning():
    sql = "select Id from orders where At < '2024-02-01' and date(At) <= '2024-02-01' and Land = 'Peru' limit 4/2"
    assert not on_orders(sql).warnings


@pytest.mark.parametrize(
    ("condition", "advice"),
    [
        ("Paid = 'TRUE'", "= true"),
        ("lower(Paid) in ('yes')", "= true"),
        ("Id > '1,000'", "holds numbers"),
        ("Code > 10", "as integer"),
        ("cast(Land as integer)", "is text"),
    ],
)
def test_a_comparison_across_types_is_refused(condition, advice):
    with pytest.raises(QueryError, match=advice):
        on_orders(f"select Id from orders where {condition}")


def test_a_long_result_comes_whole_and_is_measured_in_bytes():
    result = query(ENDLESS + "select i, '😀' || hex(zeroblob(50000)) from n", query_bytes=4_000_000)
    assert ([row[0] for row in result.rows], result.cut) == (list(range(1, 10)), "query_bytes")
