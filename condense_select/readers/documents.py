"""Takes the text out of a plain file, a web page or a PDF."""

import re
from collections import Counter
from importlib import import_module
from pathlib import Path
from typing import Any

FORMATS = ("text", "html", "pdf")

_SUFFIXES = {".html": "html", ".htm": "html", ".xhtml": "html", ".pdf": "pdf"}
_HTML_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)\b", re.IGNORECASE)
_TABLES = (".csv", ".tsv", ".jsonl", ".ndjson", ".parquet")
_UNSUPPORTED = (".doc", ".docx", ".odt", ".rtf", ".epub", ".xls", ".xlsx", ".pptx", ".json")


def format_of(name: str, data: bytes) -> str:
    suffix = Path(name).suffix.lower()
    if suffix in _TABLES:
        raise ValueError("is a table. Summarize one of its columns with --corpus, --column and --output.")
    if suffix in _UNSUPPORTED:
        raise ValueError(f"{suffix} files cannot be read. Save it as text, HTML or PDF.")
    if data.startswith(b"%PDF-"):
        return "pdf"
    return "html" if _HTML_OPENING.match(data) else _SUFFIXES.get(suffix, "text")


def read_document(data: bytes, kind: str) -> str:
    if kind != "text":
        return _pdf_text(data) if kind == "pdf" else _html_text(data)
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise ValueError(f"is not UTF-8 text (see byte {error.start}). Save it as UTF-8.") from error
    if "\0" in text:
        raise ValueError("is not UTF-8 text (it has zero bytes). Save it as UTF-8.")
    return text


def _html_text(data: bytes) -> str:
    text = _extra("trafilatura").extract(data, include_comments=False, include_tables=False)
    if not text:
        raise ValueError("has no article text")
    return "\n\n".join(text.splitlines())  # each line is a paragraph or a heading


def _pdf_text(data: bytes) -> str:
    pdfium = _extra("pypdfium2")
    try:
        with pdfium.PdfDocument(data) as pdf:
            pages = [page.get_textpage().get_text_range() for page in pdf]
    except pdfium.PdfiumError as error:
        raise ValueError(f"is not a readable PDF: {error}") from error
    # PDFium marks a hyphen at a line's end with one of these characters, and joins the lines.
    lines = [re.sub("[\x02\ufffe]", "", page).splitlines() for page in pages]

    # Running heads and page numbers would land in the middle of a sentence.
    def shape(line: str) -> str:
        return re.sub(r"\d+", "0", line.strip())

    margins = Counter(own for page in lines for own in {shape(line) for line in page[:2] + page[-2:]})
    running = {own for own, count in margins.items() if count > max(1, len(pages) / 3)} | {"0"}
    kept = (
        line
        for page in lines
        for number, line in enumerate(page)
        if 2 <= number < len(page) - 2 or shape(line) not in running
    )
    text = "\n".join(kept)
    if not text.strip():
        raise ValueError("has no text. A scanned PDF needs OCR first.")
    return text


def _extra(module: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise ValueError(f"reading it needs {module}, which the `documents` extra of condense-select has") from error
