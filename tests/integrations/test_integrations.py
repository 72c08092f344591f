import importlib
import sys
import zipfile

import pytest
from langchain_core.embeddings import Embeddings
from langchain_core.vectorstores import InMemoryVectorStore
from llama_index.core import MockEmbedding, SimpleDirectoryReader, VectorStoreIndex
from llama_index.core.node_parser import TokenTextSplitter
from llama_index.core.schema import MetadataMode
from llama_index.core.vector_stores.utils import node_to_metadata_dict

from unabridged.errors import InputError
from unabridged.integrations.langchain import UnabridgedLoader
from unabridged.integrations.llamaindex import UnabridgedReader
from unabridged.integrations.loading import IncompleteError, IncompleteWarning

TERMS = "# Terms\n\nPay in thirty days."
BROKEN = b"%PDF-1.7\nnothing more"


class Lengths(Embeddings):
    def embed_documents(self, texts):
        return list(map(self.embed_query, texts))

    def embed_query(self, text):
        return [1.0, len(text)]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in" / "deep").mkdir(parents=True)
    for name in ("a.md", "deep/b.md"):
        (tmp_path / "in" / name).write_text(TERMS)
    return tmp_path / "in"


def test_langchain_stores_equal_chunks_of_two_files_apart(folder):
    documents = UnabridgedLoader(folder).load()
    store = InMemoryVectorStore(Lengths())
    assert len(set(store.add_documents(documents))) == 2
    assert [found.page_content for found in store.similarity_search("pay")] == [TERMS, TERMS]
    metadata = documents[0].metadata
    assert (metadata["source"], metadata["headings"], metadata["address"]) == (str(folder / "a.md"), "Terms", "L1")
    assert {type(value) for value in metadata.values()} == {str, int}


def test_llamaindex_embeds_the_text_alone_and_retrieves_its_address(folder):
    documents = UnabridgedReader().load_data(folder)
    assert documents[0].get_content(MetadataMode.EMBED) == TERMS
    assert node_to_metadata_dict(documents[0], flat_metadata=True)["coverage"] == "complete"
    index = VectorStoreIndex(documents, embed_model=MockEmbedding(embed_dim=4))
    assert [found.metadata["address"] for found in index.as_retriever().retrieve("pay")] == ["L1", "L1"]


def test_the_reader_serves_as_a_file_extractor(folder):
    [document] = SimpleDirectoryReader(folder, file_extractor={".md": UnabridgedReader()}).load_data()
    assert (document.text, document.metadata["file_name"]) == (TERMS, "a.md")


def test_refused_and_shallow_files_are_named(folder):
    (folder / "broken.pdf").write_bytes(BROKEN)
    with zipfile.ZipFile(folder / "half.zip", "w") as archive:
        archive.writestr("good.md", TERMS)
        archive.writestr("broken.pdf", BROKEN)
    loader = UnabridgedLoader(folder)
    with pytest.warns(IncompleteWarning) as caught:
        documents = loader.load()
    assert [(p.path, p.status) for p in loader.problems] == [
        (str(folder / "broken.pdf"), "refused"),
        (str(folder / "half.zip"), "shallow"),
    ]
    assert len(caught) == 2
    assert {d.metadata["coverage"] for d in documents if d.metadata["kind"] == "zip"} == {"shallow"}
    with pytest.raises(IncompleteError, match=r"broken\.pdf"):
        UnabridgedReader(strict=True).load_data(folder)


def test_a_named_file_that_is_refused_is_an_error(folder):
    with pytest.raises(InputError, match=r"gone\.docx"):
        UnabridgedLoader([folder / "a.md", folder / "gone.docx"]).load()


@pytest.mark.parametrize(
    ("extra", "needed"), [("langchain", "langchain_core.documents"), ("llamaindex", "llama_index.core.schema")]
)
def test_a_missing_extra_is_named(monkeypatch, extra, needed):
    monkeypatch.setitem(sys.modules, needed, None)
    monkeypatch.delitem(sys.modules, f"unabridged.integrations.{extra}")
    with pytest.raises(ImportError, match=rf'pip install "\.\[{extra}\]"'):
        importlib.import_module(f"unabridged.integrations.{extra}")


def test_llamaindex_shows_a_hit_and_deletes_a_file_by_its_path(folder):
    index = VectorStoreIndex(UnabridgedReader().load_data(folder), embed_model=MockEmbedding(embed_dim=4))
    assert [found.text for found in index.as_retriever().retrieve("pay")] == [TERMS, TERMS]
    index.delete_ref_doc(str(folder / "a.md"), delete_from_docstore=True)
    assert [found.node.ref_doc_id for found in index.as_retriever().retrieve("pay")] == [str(folder / "deep/b.md")]


@pytest.mark.parametrize("given", ["./a.md", ".", "./"])
def test_a_path_stays_as_it_was_given_and_its_spelling_changes_no_id(folder, monkeypatch, given):
    monkeypatch.chdir(folder)
    node = UnabridgedReader().load_data(given)[0]
    assert (node.ref_doc_id, node.id_) == ("./a.md", UnabridgedReader().load_data("a.md")[0].id_)


def test_llamaindex_also_takes_the_nodes_as_documents(folder):
    nodes, splitter = UnabridgedReader().load_data(folder / "a.md"), TokenTextSplitter(tokenizer=str.split)
    index = VectorStoreIndex.from_documents(nodes, embed_model=MockEmbedding(embed_dim=4), transformations=[splitter])
    assert [found.text for found in index.as_retriever().retrieve("pay")] == [TERMS]
