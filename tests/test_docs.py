"""The manual names every command and page, and its links lead somewhere."""

import re

from manual import PAGES, ROOT, text
from motiondb_cli.app import program


def test_the_readme_lists_every_page():
    readme = text(ROOT / "README.md")
    assert not [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme]


def test_every_command_and_flag_is_in_the_manual():
    manual = text(ROOT / "docs/commands.md")
    for name, command in program().commands.items():
        assert f"## {name}\n" in manual
        inner = getattr(command, "commands", {}).values()
        for parameter in (p for one in (command, *inner) for p in one.params):
            flags = [flag for flag in parameter.opts if flag.startswith("-")]
            assert not flags or any(flag in manual for flag in flags), (name, flags)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", text(page).lower(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    for page in (*PAGES, ROOT / "CONTRIBUTING.md"):
        for link in re.findall(r"\]\((.+?)\)", text(page)):
            name, _, heading = link.partition("#")
            target = page.parent / (name or page.name)
            assert target.exists(), (page, link)
            assert not heading or heading in anchors(target), (page, link)
