import json


def test_datasets_are_listed_without_downloading(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("PERFPRED_MIRROR", str(tmp_path))
    monkeypatch.setenv("PERFPRED_CACHE", str(tmp_path))
    listing = json.loads(cli("datasets", "--json").stdout)["datasets"]
    text = cli("datasets").stdout
    assert {"sumeval/xnli-xlmr", "xpos", "emma/taxi1500"} <= {entry["name"] for entry in listing}
    for entry in listing:
        assert all(entry[fact] and entry[fact] in text for fact in ("shape", "licence", "citation"))
    assert not any(tmp_path.iterdir())
