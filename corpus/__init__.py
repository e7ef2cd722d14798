"""files <-> values: strict loaders, the writer, and the corpora that ship."""

from corpus.fixture import Fixture, Trials
from corpus.json_records import parse_records
from corpus.packs import extend_pack
from corpus.store import STARTER, add_fixtures, check_corpus_folder, load_corpus
from corpus.text_files import check_output, read_stream, read_text, write_text
from corpus.validation import validate
from corpus.yaml_files import YamlFile, read_yaml

__all__ = [
    "STARTER",
    "Fixture",
    "Trials",
    "YamlFile",
    "add_fixtures",
    "check_corpus_folder",
    "check_output",
    "extend_pack",
    "load_corpus",
    "parse_records",
    "read_stream",
    "read_text",
    "read_yaml",
    "validate",
    "write_text",
]
