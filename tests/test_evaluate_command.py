import csv
import json

import datasets
import pytest
from samples import PAIRS

from condense_select.cli import main
from condense_select.evaluation import mean_rouge

REFERENCES = [pair["summary"] for pair in PAIRS]


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    write("data.jsonl", [pair | {"id": number} for number, pair in enumerate(PAIRS)])
    return lambda *arguments: (main(["evaluate", *arguments]), *capsys.readouterr())


@pytest.fixture
def scores(run):
    def scores(*arguments):
        status, out, err = run("--json", *arguments)
        assert status == 0, err
        return json.loads(out)

    return scores


def write(name, rows):
    with open(name, "w") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)


def test_one_system_gives_an_object_of_mean_f1_on_the_first_rows(scores, base):
    summaries = [
        "\n".join(own["text"] for own in result["sentences"]) for result in base([p["article"] for p in PAIRS[:2]])
    ]
    result = scores("--model", "base", "--data", "data.jsonl", "--limit", "2", "--device", "cpu")
    assert {name: result[name] for name in result["intervals"]} == pytest.approx(mean_rouge(summaries, REFERENCES[:2]))
    assert (result["rows"], result["p_values"]) == (2, None)
    assert result["milliseconds"] > 0


def test_several_systems_give_a_table(run, tmp_path):
    (tmp_path / "perfect.txt").write_text("".join(own.replace("\n", " ") + "\r\n" for own in REFERENCES))
    status, out, _ = run("--model", "lead", "textrank", "--predictions", "perfect.txt", "--data", "data.jsonl")
    header, _, lead, _, perfect = ([cell.strip() for cell in line.split("|")[1:-1]] for line in out.splitlines()[:5])
    assert (status, header) == (0, ["System", "R-1", "R-2", "R-Lsum", "p, R-1", "Words", "Condensed", "ms"])
    assert (lead[0], lead[4], lead[6]) == ("lead", "", "0%")
    assert perfect[3:5] == ["100.00 (100.0-100.0)", "<0.001"]


def test_predictions_are_matched_by_id(scores, run):
    write("out.jsonl", [{"id": str(number), "summary": own} for number, own in enumerate(REFERENCES)][::-1])
    assert scores("--predictions", "out.jsonl", "--data", "data.jsonl")["rouge2"] == 1
    write("out.jsonl", [{"id": 0, "summary": "a"}])
    assert "no prediction for 3 ids" in run("--predictions", "out.jsonl", "--data", "data.jsonl")[2]


def test_references_are_never_scored_against_themselves(run, scores):
    assert "no column named 'summary_text'" in run("--predictions", "data.jsonl")[2]
    assert "no column named 'summary_text'" in run("--predictions", "data.jsonl", "--data", "./data.jsonl")[2]
    write("both.jsonl", [{"summary": "a b", "summary_text": "a c"}])
    assert scores("--predictions", "both.jsonl")["rouge1"] == 0.5


def test_unusable_rows_are_reported_and_the_rest_stay_aligned(run, tmp_path):
    write("data.jsonl", [{"summary": "a"}, {"summary": ""}, {"summary": "c"}])
    (tmp_path / "out.txt").write_text("a\nb\nc\n")
    _, out, err = run("--predictions", "out.txt", "--data", "data.jsonl", "--json")
    assert json.loads(out)["rouge1"] == 1
    assert "line 2" in err
    assert "1 of 3" in err


def test_a_tokenised_prediction_matches_its_tokenised_reference(scores):
    summary = "jo did n't win -lrb- again -rrb- ."
    write("rows.jsonl", [{"article": "jo lost .\nit rained .", "summary": summary, "prediction": summary}])
    assert scores("--predictions", "rows.jsonl")["rouge2"] == 1


def test_several_references_in_a_list_or_in_columns(scores):
    write("list.jsonl", [{"prediction": "a b", "references": ["a b", "c d e f"]}])
    write("columns.jsonl", [{"prediction": "a b", "one": "a b", "two": "c d e f"}])
    for flags in (["list.jsonl"], ["columns.jsonl", "--summary-column", "one", "two"]):
        assert scores("--predictions", *flags, "--measure", "recall")["rouge1"] == pytest.approx(2 / 6)
        assert scores("--predictions", *flags, "--multi-reference", "best")["rouge1"] == 1


def test_a_spreadsheet_and_a_folder_score_like_the_clean_file(scores, tmp_path):
    with open("sheet.CSV", "w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows(
            [["Our summary test"], [], ["Article", "SUMMARY"], *(p.values() for p in PAIRS), []]
        )
    (tmp_path / "folder").mkdir()
    datasets.Dataset.from_list(PAIRS).to_parquet("folder/test.parquet")
    datasets.Dataset.from_list(PAIRS[:1]).to_parquet("folder/train.parquet")
    clean, *others = (scores("--model", "lead", "--data", name)["f1"] for name in ("data.jsonl", "sheet.CSV", "folder"))
    assert others == [clean, clean]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--model", "lead"], "Give --data"),
        (["--model", "lead", "--data", "data.jsonl", "--limit", "0"], "--limit must be at least 1"),
        (["--model", "lead", "--data", "missing.csv"], "missing.csv: No such file"),
        (["--model", "lead", "--data", "data.jsonl", "--text-column", "body"], "no column named 'body'"),
        (["--predictions", "short.txt", "--data", "data.jsonl"], "2 predictions for 4 rows"),
        (["--model", "textrnak", "--data", "data.jsonl"], "textrank"),
    ],
)
def test_bad_input_is_named(run, tmp_path, arguments, message):
    (tmp_path / "short.txt").write_text("a\nb\n")
    status, out, err = run(*arguments)
    assert (status, out) == (1, "")
    assert message in err
