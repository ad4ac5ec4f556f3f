from pathlib import Path

import pytest
import xmlschema

from motiondb import MotiondbError, Script, read_script
from motiondb.stage.script.schema import script_schema
from motiondb.stage.script.vocabulary import ELEMENTS

DOCS = Path(__file__).parents[2] / "docs"
SHOW = Path(__file__).parents[2] / "cli/motiondb_cli/show.xml"

FAULTS = [
    ("<wlak to='1 2'/>", "Did you mean 'walk'"),
    ("<walk/>", 'has no to. Add to="..."'),
    ("<walk to='1 2 3'/>", "two ground axes"),
    ("<walk to='1 2' sped='1'/>", "Did you mean 'speed'"),
    ("<wait seconds='-1'/>", "seconds"),
    ("<wait seconds='nan'/>", "Give a number of seconds"),
    ("<feel emotion='hapy'/>", "Did you mean 'happy'"),
    ("<database name='a' file='b'/>", "Put it directly in <define>"),
    ("<wait after='nobody'/>", "no action has that id"),
    ("<wait id='a'/><wait id='a'/>", "has the id 'a'"),
    ("<wait word='so'/>", "Add after"),
    ("<wait id='a'/><wait after='a' word='so'/>", "is no <say>"),
    ("<wait after='later'/><wait id='later'/>", "cannot come until"),
    ("<par id='all'><wait after='all'/></par>", "cannot come until"),
    ("<say>Fish & chips</say>", "write & as &amp;"),
    ("<say>&secret;</say>", "undefined entity"),
    ("Hello", "loose text"),
]


def contents(script):
    tops = (*script.definitions, script.body)
    return [(one.tag, one.values, one.text) for top in tops for one in top.every()]


@pytest.mark.parametrize(("action", "message"), FAULTS)
def test_a_fault_is_told_with_its_line(action, message, tmp_path):
    (file := tmp_path / "scene.xml").write_text(f"\n<script>\n  <wait/>\n  {action}\n</script>")
    with pytest.raises(MotiondbError, match=r"scene\.xml:4: ") as error:
        read_script(file)
    assert message in str(error.value)


@pytest.mark.parametrize(
    "doctype",
    [
        '<!DOCTYPE script [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]>',
        '<!DOCTYPE script [<!ENTITY b SYSTEM "secret.txt">]>',
        '<!DOCTYPE script SYSTEM "secret.txt">',
    ],
)
def test_entities_and_external_references_are_refused(doctype, tmp_path):
    (tmp_path / "secret.txt").write_text("hidden")
    with pytest.raises(MotiondbError, match=":1: entities and external references are refused"):
        Script.parse(f"{doctype}<script><say>&b;</say></script>", folder=tmp_path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<seq>" * 200 + "</seq>" * 200, "100 deep"),
        ("<seq>" + "<wait/>" * 30_000 + "</seq>", "20,000 elements"),
        ("<say>" + "a " * 2**22 + "</say>", "4 MiB"),
        ('<script version="2"><dance/></script>', "Upgrade"),
        ("time,x\n0,1", "no script"),
    ],
    ids=["deep", "many", "long", "newer", "other"],
)
def test_what_is_past_a_limit_is_refused(text, message):
    with pytest.raises(MotiondbError, match=message):
        Script.parse(text)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_an_editor_saves_it_reads_like_a_clean_one(encoding, tmp_path):
    clean = '<?xml version="1.0" encoding="UTF-8"?><script><say who="Zoë">Café?</say></script>'
    messy = '\r\n<?xml version="1.0" encoding="UTF-8"?>\r\n<Script>\r\n\t<SAY Who=“Zoë”>\r\n'
    (file := tmp_path / "a.xml").write_bytes(f"{messy}Café? </SAY></Script>\r\n".encode(encoding))
    assert contents(read_script(file)) == contents(Script.parse(clean))


def test_a_block_gives_its_character_to_the_actions_within():
    text = "<par who='Ann'><seq><say>Hi</say><wait/></seq><say who='Bo'>Ho</say></par>"
    assert [one["who"] for one in Script.parse(text).leaves()] == ["Ann", None, "Bo"]


def test_the_published_schema_is_the_readers_own():
    assert (DOCS / "script.xsd").read_text("utf-8") == script_schema()
    schema = xmlschema.XMLSchema(script_schema(), allow="none")
    schema.validate(SHOW.read_text("utf-8"))
    for action, _ in FAULTS[:5] + FAULTS[6:8]:
        assert not schema.is_valid(f"<script>{action}</script>"), action


def test_the_manual_has_every_element_and_attribute():
    manual = (DOCS / "scripts.md").read_text("utf-8")
    for tag, kind in ELEMENTS.items():
        assert f"`<{tag}>`" in manual
        for name in kind.attributes:
            assert f"`{name}`" in manual, (tag, name)
