import io
import json
import signal
import subprocess
import sys
import time

import datasets
import psutil
import pytest
from samples import ARTICLE, PAIRS, long_report

from condense_select.cli import main, summarize

ARTICLES = [pair["article"] for pair in PAIRS]


@pytest.fixture
def run(capsys, monkeypatch, tmp_path, base):
    """Run the command in a scratch folder, without loading the model again each time."""
    monkeypatch.chdir(tmp_path)
    load = summarize.load_pipeline
    monkeypatch.setattr(summarize, "load_pipeline", lambda name, device: base if name == "base" else load(name, device))

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        return main(["summarize", *arguments]), *capsys.readouterr()

    return run


def rows_of(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def test_standard_input_with_options(run, base):
    expected = base(ARTICLE, max_words=30, condense=False)[0]["summary_text"]
    assert run("--max-words", "30", "--no-condense", stdin=ARTICLE.encode()) == (0, expected + "\n", "")


def test_json_offsets_index_the_file_as_windows_saved_it(run, base, tmp_path):
    text = ARTICLE.replace("\n", "\r\n")
    (tmp_path / "a.txt").write_bytes(text.encode("utf-8-sig"))
    assert json.loads(run("a.txt", "--json")[1]) == {"file": "a.txt", **base(text)[0]}


def test_a_web_page_is_read_without_its_furniture(run, base, tmp_path):
    paragraphs = "".join(f"<p>{part}</p>" for part in ARTICLE.split("\n\n")[1:])
    page = f"<html><body><nav><a href=/>Home page.</a></nav><article>{paragraphs}</article><script>x()</script></html>"
    (tmp_path / "a.HTML").write_text(page, encoding="utf-8")
    result = json.loads(run("a.HTML", "--json")[1])
    assert result["source_text"].split() == ARTICLE.split("\n\n", 1)[1].split()
    assert result["sentences"] == base(result["source_text"])[0]["sentences"]


def pdf(pages):
    """The smallest file that holds these pages of lines. PDFium rebuilds the missing index."""
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for lines in pages:
        stream = "BT /F 12 Tf 14 TL 50 750 Td " + " ".join(f"({line})'" for line in lines) + " ET"
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]{font}/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(stream)}>>stream\n{stream}\nendstream")
    body = "".join(f"{number} 0 obj\n{own}\nendobj\n" for number, own in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


def test_a_sentence_in_a_pdf_runs_across_pages(run):
    pages = [
        ["Annual report", "The ferry company ordered two", "1"],
        ["Annual report", "electric boats for the bay.", "2"],
    ]
    assert run(stdin=pdf(pages))[1] == "The ferry company ordered two electric boats for the bay.\n"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("absent.txt", None, "No such file"),
        ("wide.txt", "Text.".encode("utf-16"), "not UTF-8"),
        ("broken.pdf", b"%PDF-1.4 and no more", "not a readable PDF"),
        ("scan.pdf", pdf([[]]), "OCR"),
        ("letter.docx", b"PK", "Save it as"),
        ("table.csv", b"a,b", "--corpus"),
    ],
)
def test_a_bad_file_is_named_and_the_others_are_summarized(run, tmp_path, name, content, cause):
    if content:
        (tmp_path / name).write_bytes(content)
    (tmp_path / "good.txt").write_text("The bridge is closed.")
    status, out, err = run(name, "good.txt")
    assert (status, out) == (1, "==> good.txt <==\nThe bridge is closed.\n")
    assert err.startswith(f"condense-select: {name}: ")
    assert cause in err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--ratio", "2"], "ratio must be"),
        (["--model", "./nowhere"], "nowhere"),
        (["--model", "rewrite", "--device", "abacus"], "abacus"),
        (["a.txt", "--html", "a.txt"], "overwrite"),
        (["--corpus", "a.jsonl"], "--column"),
        (["--corpus", "b.jsonl", "--column", "text", "--output", "out.jsonl"], "b.jsonl: No such file"),
        (["--corpus", "a.jsonl", "--column", "body", "--output", "out.jsonl"], "no column named 'body'"),
        (["--corpus", "a.jsonl", "--column", "text", "--output", "a.jsonl"], "exists already"),
    ],
)
def test_mistakes_get_one_line(run, tmp_path, arguments, cause):
    (tmp_path / "a.txt").write_text("Text.")
    (tmp_path / "a.jsonl").write_text('{"text": "Text."}')
    status, _, err = run(*arguments)
    assert status == 1
    assert cause in err


def test_control_characters_do_not_reach_the_terminal(run):
    assert "\x1b" not in run(stdin=b"The \x1b[2J bridge is closed.")[1]


CORPUS = ["--column", "text", "--output", "out.jsonl"]


@pytest.mark.parametrize("name", ["rows.jsonl", "rows.csv", "rows.parquet", "folder"])
def test_a_corpus_keeps_its_columns_and_order(run, base, tmp_path, name):
    rows = [{"id": f"00{number}", "text": text} for number, text in enumerate([*ARTICLES, ARTICLE, ""])]
    table = datasets.Dataset.from_list(rows)
    table.to_json(tmp_path / "rows.jsonl")
    table.to_csv(tmp_path / "rows.csv")
    table.to_parquet(tmp_path / "rows.parquet")
    table.to_parquet(tmp_path / "folder" / "train.parquet")
    assert run("--corpus", name, *CORPUS, "--batch-size", "4")[0] == 0
    assert rows_of(tmp_path / "out.jsonl") == [
        row | {"summary_text": base(row["text"])[0]["summary_text"]} for row in rows
    ]
    assert [file.name for file in tmp_path.glob("out*")] == ["out.jsonl"]


@pytest.mark.parametrize(
    "content",
    [
        'id;Text\r\n1;"Closed; use the ferry, please."\r\n;\r\n',
        "\ufeffsep=\t\nid\t Text \n\n1\tClosed; use the ferry, please.\n",
        'Road news, May,\r,,\rid,Text,\r1,"Closed; use the ferry, please.",\r',
    ],
)
def test_a_csv_as_spreadsheets_save_it(run, tmp_path, content):
    (tmp_path / "rows.csv").write_bytes(content.encode())
    run("--corpus", "rows.csv", *CORPUS)
    text = "Closed; use the ferry, please."
    assert rows_of(tmp_path / "out.jsonl") == [{"id": "1", "Text": text, "summary_text": text}]


def test_bad_rows_are_reported_and_kept(run, tmp_path):
    (tmp_path / "rows.jsonl").write_bytes(
        b'{"text": "One."}\n{"text": 2}\n{oops\n{}\n{"text": "\xe9"}\n{"text": "Six."}'
    )
    status, _, err = run("--corpus", "rows.jsonl", *CORPUS)
    rows = rows_of(tmp_path / "out.jsonl")
    assert status == 0
    assert [row["summary_text"] for row in rows] == ["One.", None, None, None, None, "Six."]
    assert rows[2]["unparsed"] == "{oops"
    assert all(f"rows.jsonl: line {number}: {rows[number - 1]['summary_error']}" in err for number in (2, 3, 4, 5))


def test_an_unclosed_quotation_mark_does_not_swallow_rows(run, tmp_path):
    (tmp_path / "rows.csv").write_text('id,text\n1,"Open.\n2,Two.\n3,Three.\n')
    _, _, err = run("--corpus", "rows.csv", *CORPUS)
    assert [row["summary_text"] for row in rows_of(tmp_path / "out.jsonl")] == [None, "Two.", "Three."]
    assert "line 2" in err


def test_two_processes_resume_after_a_kill(base, tmp_path):
    rows = [{"id": number, "text": long_report(20, number)} for number in range(401)]
    (tmp_path / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc_per_node=2", "--master_addr=127.0.0.1"]
    command = ["-m", "condense_select", "summarize", "--corpus", "rows.jsonl", *CORPUS, "--device", "cpu"]
    shards = [tmp_path / "out.jsonl.partial" / f"{rank}.jsonl" for rank in (0, 1)]

    first = subprocess.Popen([*launch, "--master_port=29632", *command], cwd=tmp_path)
    while not all(shard.exists() and shard.stat().st_size for shard in shards):
        assert first.poll() is None
        time.sleep(0.005)
    for worker in psutil.Process(first.pid).children():
        worker.send_signal(signal.SIGKILL)
    first.wait()
    # Mark a finished row, to see that it is not done again, and leave half a line as a kill can.
    shards[0].write_bytes(shards[0].read_bytes().replace(b'"id": 0,', b'"id": 0, "early": true,') + b'{"id": 9')

    alone = subprocess.run([sys.executable, *command], cwd=tmp_path, capture_output=True, text=True)
    assert alone.returncode == 1
    assert "another number of processes" in alone.stderr
    assert "Traceback" not in alone.stderr
    subprocess.run([*launch, "--master_port=29633", *command], cwd=tmp_path, check=True, timeout=200)
    written = rows_of(tmp_path / "out.jsonl")
    assert written[0]["early"]
    assert [row["id"] for row in written] == list(range(401))
    assert all(row["summary_text"].split()[0] in row["text"] for row in written)
