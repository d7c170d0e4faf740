"""Tagged files, as their makers ship them."""

import pytest

from perfpred.collect.conll import read_tagged
from perfpred.collect.tasks import open_task
from perfpred.errors import InputError


def conllu(*rows):
    """A line is a comment, a blank, or `id word tag` padded to ten columns."""
    cells = [row.split("|") for row in rows]
    lines = [[c[0], c[1], "_", c[2], *"_" * 6] if len(c) == 3 else c for c in cells]
    return "".join("\t".join(line) + "\n" for line in lines)


@pytest.fixture
def folder(tmp_path):
    def write(**files):
        for name, content in files.items():
            path = tmp_path / "task" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "task"

    return write


def sentences(folder):
    frame = open_task(folder).read("en", "train")
    return [(list(words), list(tags)) for words, tags in frame[["words", "label"]].to_numpy()]


def test_conllu_gives_its_words_without_ranges_empty_nodes_or_comments(folder):
    text = conllu(
        *("# newdoc", "# sent_id = a", "# text = zum #1"),
        *("1-2|zum|_", "1|zu|ADP", "2|dem|DET", "2.1|ging|VERB", "3|#|SYM", "4|10 000|NUM", ""),
        *("1|_|SYM",),
    )
    task = folder(**{"en/en_x-ud-train.conllu": text, "en/en_x-ud-train.txt": "zum #1"})
    assert open_task(task).kind.name == "parts of speech"
    assert sentences(task) == [
        (["zu", "dem", "#", "10 000"], ["ADP", "DET", "SYM", "NUM"]),
        (["_"], ["SYM"]),
    ]


FORMS = {
    "two columns": "#1 O\nAda B-PER\nKing I-PER\n\n1 O\nOslo B-LOC\n",
    "Windows": "\ufeff#1\tO\r\nAda\tB-PER\t\r\nKing \tI-PER\r\n\t\r\n\r\n1\tO\r\nOslo\tB-LOC",
    "aligned, lower case": "#1    o\nAda   b-per\nKing  i-per\n\n1     o\nOslo  b-loc\n",
    "CoNLL-2003": "-DOCSTART- -X- -X- O\n\n#1 CD I-NP O\nAda NNP I-NP I-PER\nKing NNP I-NP I-PER\n"
    "\n1 CD I-NP O\nOslo NNP I-NP I-LOC\n",
    "BIOES": "#1 O\nAda B-PER\nKing E-PER\n\n1 O\nOslo S-LOC\n",
    "BILOU": "#1 O\nAda B-PER\nKing L-PER\n\n1 O\nOslo U-LOC\n",
    "Universal NER": "# sent_id = 1\n1\t#1\tO\t-\t-\n2\tAda\tB-PER\t-\tx\n3\tKing\tI-PER\t-\tx\n\n"
    "# text = 1 OSLO\n1\t1\tO\t-\t-\n2\tOslo\tB-LOC\t-\tx\n",
    "GermEval": "#\thttp://x\t[2009]\n1\t#1\tO\tO\n2\tAda\tB-PER\tO\n3\tKing\tI-PER\tO\n\n"
    "1\t1\tO\tO\n2\tOslo\tB-LOC\tO\n",
    "MultiCoNER": "# id 7 domain=en\n#1 _ _ O\nAda _ _ B-PER\nKing _ _ I-PER\n\n"
    "# id 8\tdomain=en\n1 _ _ O\nOslo _ _ B-LOC\n",
    "WikiANN": "en:#1\tO\nen:Ada\tB-PER\nen:King\tI-PER\n\nen:1\tO\nen:Oslo\tB-LOC\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_entities_read_the_same_in_every_form(form, folder):
    task = folder(**{"en/train" if form == "WikiANN" else "en/train.txt": FORMS[form]})
    assert open_task(task).kind.name == "entities"
    assert sentences(task) == [
        (["#1", "Ada", "King"], ["O", "B-PER", "I-PER"]),
        (["1", "Oslo"], ["O", "B-LOC"]),
    ]


def test_neighbouring_entities_stay_apart(folder):
    task = folder(**{"en/train.bio": "a S-LOC\nb S-LOC\nc I-LOC\nd E-LOC\ne I-LOC\nf I-PER\n"})
    assert sentences(task)[0][1] == ["B-LOC", "B-LOC", "B-LOC", "I-LOC", "B-LOC", "B-PER"]


def test_a_dev_file_needs_no_tags(folder):
    task = open_task(folder(**{"en/train.conll": "Oslo B-LOC\n", "en/dev.conll": "in\nBergen\n"}))
    assert task.read("en", "dev")["text"].tolist() == ["in Bergen"]


def test_translations_share_an_alias_and_numbered_sentences_do_not(tmp_path):
    comments = [
        "# sent_id = n01001011",
        "# parallel_id = pud/n01001011/alt2",
        "# text_en = Go home.",
        "# sent_id = 12\n# text_en = ?",
    ]
    (tmp_path / "a").write_text("".join(conllu(line, "1|a|X", "") for line in comments))
    aliases = read_tagged(tmp_path / "a")["aliases"].tolist()
    assert aliases == [("pud/n01001011",), ("pud/n01001011",), ("Go home.",), ()]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n# a comment\n", "no sentences"),
        ("a DET\nb\nc NOUN\n", "line 2: 1 columns"),
        ("a DET\nNew York PROPN\nc NOUN\n", "line 2: 3 columns"),
        ("a\nb\n", "line 1: no tag"),
        (conllu("1|a|DET", "2|b|_"), "line 2: no tag"),
        (conllu("1|a|DET", "2|b|X", "1|c|X"), "line 3: word 1 stands where word 3"),
        (conllu("1|_|DET", "2|_|X"), "_ for every word"),
        ("a O\nb O\n\nAda PER\n", "line 4: 'PER' is no entity tag"),
        ("a 0\nb 0\nAda 1\n", "'0' is no entity tag"),
        ("café NOUN\n".encode("cp1252"), "UTF-8"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(content, message, folder):
    with pytest.raises(InputError, match=message):
        sentences(folder(**{"en/train.conll": content}))


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [("a DET\n", "Ada B-PER\n", "its own folder"), ("Ada B-PER\n", "a DET\n", "no entity tag")],
)
def test_a_folder_holds_one_kind_of_tag(first, second, message, folder):
    with pytest.raises(InputError, match=message):
        sentences(folder(**{"de/test.conll": first, "en/train.conll": second}))


def test_a_tagged_file_among_tables_is_not_left_out_in_silence(folder, caplog):
    task = open_task(folder(**{"en/train.csv": "text,label\na,b\n", "sw/test.conll": "a DET\n"}))
    assert list(task.splits) == ["en"]
    assert "test.conll" in caplog.text


def test_a_folder_of_the_users_wins_over_a_public_name(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ner").mkdir()
    folder(**{"en/train.csv": "text,label\na,b\n"}).rename("pos")
    assert list(open_task("pos").splits) == ["en"]
    assert len(open_task("ner").splits) == 12
