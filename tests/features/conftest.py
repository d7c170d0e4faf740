import pytest


@pytest.fixture(scope="session")
def word_tokenizer(tmp_path_factory):
    """A saved tokenizer that knows the words a to e, and nothing else."""
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import PreTrainedTokenizerFast

    vocabulary = {word: i for i, word in enumerate(["[UNK]", *"abcde"])}
    words = Tokenizer(models.WordLevel(vocabulary, unk_token="[UNK]"))
    words.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    folder = tmp_path_factory.mktemp("tokenizer")
    PreTrainedTokenizerFast(tokenizer_object=words, unk_token="[UNK]").save_pretrained(folder)
    return folder


@pytest.fixture
def text(tmp_path):
    """Six parallel lines. English has a, b and c six times each. Swahili has b, c and d six times
    each, e five times, and an unknown word seven times."""
    folder = tmp_path / "text"
    folder.mkdir()
    (folder / "en.txt").write_text("a b c\n" * 6)
    (folder / "sw.txt").write_text("b c d e zz\n" * 5 + "b c d zz zz\n")
    return folder
