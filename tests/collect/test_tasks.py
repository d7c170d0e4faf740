import pytest

from perfpred.collect import sib200
from perfpred.collect.tasks import open_task
from perfpred.errors import InputError

ROWS = [['He said "go, now"', "01"], ["NA", "café"]]


def read(tmp_path, content, name="train.csv"):
    (tmp_path / "en").mkdir()
    (tmp_path / "en" / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return open_task(tmp_path).read("en", name.split(".")[0]).to_numpy().tolist()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("train.csv", 'text,label\n"He said ""go, now""",01\nNA,café\n'),
        ("train.csv", '\ufeffText;Label\r\n"He said ""go, now""";01\r\n;\r\nNA ; café\r\n'),
        ("train.csv", 'Topics\n\nid,text,label,\n1,"He said ""go, now""",01,\n2,NA,café,'),
        ("test.tsv", 'category\ttext\n01\tHe said "go, now"\ncafé\tNA\n'),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(name, content, tmp_path):
    assert read(tmp_path, content, name) == ROWS


def test_a_dev_file_needs_no_labels(tmp_path):
    assert read(tmp_path, "text\nhello\n", "dev.csv") == [["hello", ""]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "header"),
        ("text,topic\na,b\n", "text and label"),
        ("text,label\n", "no sentences"),
        ("text,label,category\na,b,c\n", "more than one label"),
        ("text,label\na,b\nc,\n", "line 3: no label"),
        ("text,label\nwell, no,b\n", "line 2: more cells"),
        ('text,label\n"open,b\nc,d\n', "line 2"),
        ("text,label\ncafé,b\n".encode("cp1252"), "UTF-8"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(content, message, tmp_path):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def test_a_folder_that_is_no_task_is_refused(task):
    with pytest.raises(InputError, match="is no task"):
        open_task(task / "en")
    (task / "en/test.tsv").touch()
    with pytest.raises(InputError, match="both the test split"):
        open_task(task)
    (task / "en/test.tsv").unlink()
    (task / "en").rename(task / "old copy")
    with pytest.raises(InputError, match="named as a language"):
        open_task(task)


def test_sib200_languages_are_found_by_any_spelling():
    task = open_task("sib200")
    assert len(task.having("test")) == 205
    found = [task.find(spelling, "test") for spelling in ("sw", "Arabic", "zh-TW", "twi_Latn")]
    assert found == ["swh_Latn", "arb_Arab", "zho_Hant", "twi_Latn"]


@pytest.mark.mirror
def test_sib200_is_parallel():
    for split, size in {"train": 701, "dev": 99, "test": 204}.items():
        english, swahili = (sib200.read_split(name, split) for name in ("eng_Latn", "swh_Latn"))
        assert english.shape == (size, 2)
        assert english["label"].equals(swahili["label"])
