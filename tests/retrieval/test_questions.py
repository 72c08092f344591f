"""`Document.search` ranks passages for a question."""

import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

import unabridged
from unabridged.retrieval.table_headings import table_headings

FILLER = {f"Schedule {letter}": "The parties sign this page and keep a copy of it." for letter in "ABCDEF"}


def document_of(sections, filler=FILLER):
    text = "".join(f"# {heading}\n\n{body}\n\n" for heading, body in (sections | filler).items())
    return unabridged.extract(text.encode(), type="markdown")


def ranked(sections, question, filler=FILLER):
    return [hit.metadata.headings[-1] for hit in document_of(sections, filler).search(question)]


def test_a_question_finds_other_forms_of_its_words_and_ignores_its_stop_words():
    hits = document_of({"Law": "Irish law governs.", "Limits": "This contract caps liabilities at $5m."}).search(
        "How is the liability capped?"
    )
    [hit] = hits
    assert (hit.metadata.address, hit.metadata.coverage, hits.total) == ("L5", "complete", 1)
    assert "caps liabilities" in hit.text
    assert hit.to_dict()["score"] == hit.score > 0


@pytest.mark.parametrize(
    ("body", "other", "question"),
    [
        ("Die Haftungen sind auf den Wert begrenzt.", "Der Kunde ist in der Pflicht.", "Wie ist die Haftung?"),
        ("Les chevaux sont dans les prés.", "Le client est dans la salle.", "Où est le cheval ?"),
        ("Это условия нового договора для сторон.", "Это было в июне или в мае.", "Какой договор новый?"),
        ("本合同的赔偿责任以五百万元为限。", "双方各执一份。", "赔偿责任是多少"),
        ("Sales rose in 2024.", "Costs fell in 2023.", "FY2024"),
        ("It cost $1,200.", "It cost $1 or $200.", "1200"),
        ("It cost $1200.", "It cost $1 or $200.", "Did it cost 1,200?"),
        ("Sales rose in Q2.", "Q and A, page 2, Q and A, page 2.", "Q2"),
        ("We write C++ here.", "We write C here.", "C++"),
        ("The cafe\u0301s are open.", "The shops are shut.", "cafe"),
        ("The lia\xadbilities are small.", "The shops are shut.", "liability"),
    ],
)
def test_words_match_in_the_language_of_the_document(body, other, question):
    assert ranked({"1": other, "2": body}, question, {})[0] == "2"


def test_a_heading_counts_for_more_than_the_body():
    sections = {"Fees": "Termination is free.", "Termination": "Notice is needed."}
    assert ranked(sections, "termination") == ["Termination", "Fees"]


@pytest.mark.parametrize("title", ["<p><b>Cargo landed</b></p><table>", "<table><caption>Cargo landed</caption>"])
def test_a_title_counts_as_a_heading_in_every_chunk_of_its_table(title):
    rows = "".join(f"<tr><td>port {n}</td><td>{n}</td></tr>" for n in range(200))
    untitled = f"<h1>Notes</h1><table><tr><th>Port</th><th>Cargo landed</th></tr>{rows}</table>"
    titled = f"<h1>Ports</h1>{title}<tr><th>Port</th><th>Tons</th></tr>{rows}</table>"
    document = unabridged.extract((untitled + titled + "<h1>Other</h1><p>Fog.</p>" * 20).encode(), type="html")
    found = [hit.metadata.headings[-1] for hit in document.search("cargo landed", limit=20)]
    assert found.count("Ports") > 2
    assert found == sorted(found, key=["Ports", "Notes"].index)


def test_the_titles_and_row_labels_of_a_table_are_its_headings():
    sheet = "Ships came.\n\nCargo\n\n|  | A | B |\n| --- | --- | --- |\n| 7 | Coal | dry |\n| 8 |  | Oil |\n\nThe end"
    assert [text.strip() for text in table_headings(sheet)] == ["Cargo", "Coal", "Oil"]


def test_a_row_label_counts_for_more_than_prose():
    sections = {"One": "Rent is rent, they say.", "Two": "| Item | Sum |\n| --- | --- |\n| Rent | 40 |\n| Food | 9 |"}
    assert ranked(sections, "rent") == ["Two", "One"]


@pytest.mark.parametrize("clause", ["Each party's liability is capped at the fees.", "Liability shall not exceed $5m."])
def test_liability_cap_finds_the_clause(clause):
    assert ranked({"Law": "Irish law governs.", "Clause 9": clause}, "liability cap") == ["Clause 9"]


def test_words_side_by_side_come_before_the_same_words_apart():
    sections = {"One": "Cash is short and flow is slow.", "Two": "Cash flow is short and is slow."}
    assert ranked(sections, "cash flow") == ["Two", "One"]


def test_a_passage_with_every_word_comes_first():
    sections = {"Pallets": "Pallets, pallets, pallets.", "Notes": "Keep a pallet. " + "Nothing more is said. " * 40}
    assert ranked(sections, "keep pallets")[:2] == ["Notes", "Pallets"]


def test_a_quoted_phrase_comes_before_every_word():
    sections = {"One": "The bill for lading is a fee.", "Two": "Show the bill of lading."}
    assert ranked(sections, 'fee "bill of lading"') == ["Two", "One"]


def test_a_name_in_capitals_is_no_stop_word():
    sections = {"One": "The sales budget is set.", "Two": "The IT budget is set, for now."}
    assert ranked(sections, "What is the IT budget?")[0] == "Two"


@pytest.mark.parametrize("question", ['"', "* OR (", "body: NEAR(x, 2)", "\0", "\ud800", '"?"'])
def test_nothing_in_a_question_is_syntax(question):
    assert ranked({"One": "Plain words."}, question) == []


@pytest.mark.parametrize(("question", "limit"), [(" ", 5), ("word " * 500, 5), ("word", -1), ("word", None)])
def test_a_bad_question_or_limit_is_refused(question, limit):
    with pytest.raises(unabridged.UsageError):
        document_of({}).search(question, limit=limit)


def test_the_total_counts_past_the_limit_on_any_thread():
    document = document_of({})
    assert len(document.search("copy", limit=2)) == 2
    with ThreadPoolExecutor(1) as pool:
        hits = pool.submit(document.search, "copy", limit=0).result()
    assert (len(hits), hits.total) == (0, 6)


def test_what_was_not_read_is_named(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.txt", "The quay is open.")
        archive.writestr("b.pdf", b"%PDF-1.7\nbroken")
    hits = unabridged.extract(path).search("Is the quay open?")
    assert "quay" in hits[0].text
    assert hits[0].metadata.coverage == "shallow"
    [omission] = hits.unsearched
    assert str(omission).startswith("a.zip: at b.pdf, attached file: ")


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("本公司使用Windows系统管理数据。", "Windows"),
        ("毎日Googleで検索します。", "google"),
        ("Nous avons pour but la sécurité et une responsabilité limitée.", "securite responsabilites limite"),
        ("LA RESPONSABILITE EST LIMITEE ET LES FRAIS SONT PAYES", "responsabilité limitées payé"),
        ("Há uma lista com as informações e as obrigações.", "informacao obrigação"),
        ("Jest to lista dla pracowników oraz ich odpowiedzialności.", "pracownikow odpowiedzialność"),
        ("Hay una lista con las obligaciones y las garantías.", "obligacion garantia"),
        ("Это новый договор для поставки.", "новые договоры"),
        ("Rechnungen: offene Verträge", "Rechnung Vertrag"),
        ("Jan de Vries, Eva van der Berg, Piet van den Bos: Deliveries", "delivery"),
    ],
)
def test_each_word_is_found_whatever_its_accents_and_neighbours(text, question):
    document = unabridged.extract(text.encode(), type="markdown")
    assert [word for word in question.split() if not document.search(word)] == []
