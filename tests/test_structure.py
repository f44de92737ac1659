"""Rules about the source and the manual. import-linter holds the layers, as pyproject.toml gives them."""

import re

import interop_prof
from running import ROOT

PACKAGE = ROOT / "harness/interop_prof"


def test_the_package_has_few_parts_and_the_manual_names_each():
    sources = (file.relative_to(PACKAGE) for file in PACKAGE.rglob("*.py"))
    parts = {file.parts[0].removesuffix(".py") for file in sources} - {"__init__", "__main__"}
    assert len(parts) <= 20
    assert not parts & set(interop_prof.__all__), "importing that part would replace the public name"
    named = re.findall(r"`(\w+)/?`", (ROOT / "docs/contributing.md").read_text())
    assert parts <= set(named)


def test_only_the_run_files_own_code_reads_its_tables():
    """Anything else would miss an upgrade, and the selection."""
    sources = [*PACKAGE.rglob("*.sql"), *PACKAGE.rglob("*.py")]
    readers = {file for file in sources if re.search(r"(FROM|JOIN|INTO) file\.", file.read_text())}
    assert {file.relative_to(PACKAGE).parts[0] for file in readers} == {"runfile"}


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", page.read_text(), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_of_the_manual_leads_somewhere_and_every_page_is_listed():
    pages, listed = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")], set()
    for page in pages:
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = (page.parent / file).resolve() if file else page
            assert target.exists() and (not anchor or anchor in anchors(target)), (page, file, anchor)
            listed |= {target} if page == pages[0] else set()
    assert {page.resolve() for page in pages[1:]} <= listed
