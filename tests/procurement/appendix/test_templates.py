import shutil
from dataclasses import astuple

import pytest

from tests.support.appendix import markdown_of, on_github, page_texts
from tests.support.examples import ROOT, evaluate, example_evaluation
from workbook.errors import WorkbookError
from workbook.formats.report.blocks import Table
from workbook.procurement.appendix.context import template_context
from workbook.procurement.documents.chart import Chart


def rendered(folder, files, evaluation=None, **options):
    for name, text in files.items():
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return markdown_of(evaluation or example_evaluation("worked"), templates=folder, **options)


def test_one_section_is_replaced_and_the_rest_stay(tmp_path):
    markdown = rendered(tmp_path, {"questions.md.j2": "## Ours\n\nCan you hold {{ figures.shared_usable }}?\n"})
    assert "Can you hold 337.5 TB?" in markdown
    assert "GPUDirect" not in markdown
    assert "Acceptance sequence" in markdown


def test_a_section_is_extended_with_a_file_of_ones_own(tmp_path):
    files = {"questions.md.j2": '{% include "default/questions.md.j2" %}\n{% include "more.j2" %}', "more.j2": "Ours"}
    markdown = rendered(tmp_path, files)
    assert markdown.index("GPUDirect") < markdown.index("Ours")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_copies_saved_on_windows_change_nothing(tmp_path, encoding):
    shutil.copytree(ROOT / "templates" / "appendix", tmp_path, dirs_exist_ok=True)
    files = {path.name: path.read_text("utf-8").replace("\n", "\r\n").encode(encoding) for path in tmp_path.iterdir()}
    assert rendered(tmp_path, files) == markdown_of(example_evaluation("worked"))


@pytest.mark.parametrize(
    "template",
    [
        "{{ title }}",
        "{{ title | trim }}",
        "{{ [title] | join(', ') }}",
        "{{ '' ~ title }}",
        "{% macro show(text) %}{{ text }}{% endmacro %}{{ show(title) }}",
        "{% set kept %}{{ title }}{% endset %}{{ kept }}",
    ],
)
def test_text_is_escaped_once_without_a_filter(tmp_path, template):
    title = "*a* <b> & [c](d) 'e'"
    markdown = rendered(
        tmp_path, {"appendix.md.j2": template}, evaluate({"title": title, "jobs": [{"name": "j"}]}), named=True
    )
    assert page_texts(on_github(markdown)) == [title]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("{% if %}", "Expected an expression"),
        ("{{ titel }}", "'titel' is undefined"),
        ("{{ title | shout }}", "No filter named 'shout'"),
        ("{{ figures.monthly_cost }}", "only with --internal"),
        ("{{ internal.provenance }}", "only with --internal"),
        ("{{ title.__class__.__mro__ }}", "unsafe"),
        ("{{ title | length / 0 }}", "division by zero"),
        ('{% include "../../pyproject.toml" %}', "there is no template ../../pyproject.toml"),
        ('{% include "questions.md.j2" %}', "includes itself"),
    ],
)
def test_a_mistake_is_told_with_file_and_line(tmp_path, line, said):
    with pytest.raises(WorkbookError) as raised:
        rendered(tmp_path, {"questions.md.j2": f"## Questions\n\n{line}\n"})
    (problem,) = raised.value.problems
    assert (problem.file, problem.place) == (str(tmp_path / "questions.md.j2"), "line 3")
    assert said in str(problem)


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({}, "holds no template"),
        ({"questions.md": "x"}, "holds no template"),
        ({"question.md.j2": "x"}, "Did you mean questions.md.j2"),
        ({"title.md.j2": "x", "questions.md.j2.txt": "x"}, "Did you mean questions.md.j2"),
    ],
)
def test_a_template_that_would_be_ignored_is_refused(tmp_path, files, said):
    with pytest.raises(WorkbookError, match=said):
        rendered(tmp_path, files)


def test_a_missing_folder_is_refused(tmp_path):
    with pytest.raises(WorkbookError, match="no such folder"):
        rendered(tmp_path / "absent", {})


def test_templates_get_plain_data_that_leads_nowhere_else():
    def leaves(value):
        if isinstance(value, Table | Chart | dict):
            value = astuple(value) if isinstance(value, Table | Chart) else list(value.values())
        return (
            {leaf for each in value for leaf in leaves(each)} if type(value) in (list, tuple, range) else {type(value)}
        )

    assert leaves(template_context(example_evaluation("cluster-512"), False)) <= {str, bool, int, float, type(None)}


def test_the_manual_names_every_template_and_variable():
    manual = (ROOT / "docs" / "appendix.md").read_text(encoding="utf-8")
    names = [path.name for path in (ROOT / "templates" / "appendix").iterdir()]
    names += template_context(example_evaluation("worked"), True)
    assert [name for name in names if f"`{name}`" not in manual] == []
