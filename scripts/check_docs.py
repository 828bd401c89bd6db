#!/usr/bin/env python3
"""Checks that the manual quotes its C and C++ from clients that get compiled, and that its links lead somewhere."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def without_layout(code: str) -> str:
    return " ".join(code.split())


def faults_of(page: Path, sources: list[str]) -> Iterator[str]:
    text = page.read_text()
    for code in re.findall(r"^```(?:c|cpp)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        if not any(without_layout(code) in source for source in sources):
            yield f"no file in clients/ holds the code that starts with: {code.splitlines()[0]}"
    prose = re.sub(r"^```.*?^```", "", text, flags=re.MULTILINE | re.DOTALL)
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", prose):
        if not (page.parent / target).exists():
            yield f"the link to {target} leads nowhere"


def main() -> None:
    files = [file for file in (ROOT / "clients").rglob("*") if file.suffix in (".c", ".cpp")]
    sources = [without_layout(file.read_text()) for file in files]
    pages = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]
    faults = [f"{page.relative_to(ROOT)}: {fault}" for page in pages for fault in faults_of(page, sources)]
    if faults:
        sys.exit("\n".join(faults))
    print(f"{len(pages)} pages pass")


if __name__ == "__main__":
    main()
