"""A case is an error's message, a `name -> reason` for each function that matters, and files."""

import subprocess
from pathlib import Path

import pytest

from stackmend.locate import locate
from stackmend.trace import parse
from stackmend.walk import walk
from stackmend.workspace import Workspace
from tests.support.sections import cases_in
from tests.walk.cases import walk_fixture

CASES = cases_in(Path(__file__).parent / "corpus")


@pytest.mark.parametrize("title", CASES)
def test_reason(title, tmp_path):
    message, *lines = CASES[title].partition("//- /")[0].splitlines()
    expected = dict(line.split(" -> ") for line in lines)
    reasons = {s.name: s.reason for s in reversed(walk_fixture(tmp_path, CASES[title], message))}
    assert {name: reasons.get(name, "not shown") for name in expected} == expected


def test_the_reference_case_has_exactly_six_functions(tasks):
    output = subprocess.run(["node", "app.js"], cwd=tasks, capture_output=True, text=True).stderr
    workspace = Workspace(tasks)
    snippets = walk(locate(parse(output).errors, workspace, tasks), workspace, 8000)
    names = [snippet.name for snippet in snippets if snippet.kind == "function"]
    assert names[:2] == ["createTask", "addTask"]
    assert sorted(names[2:]) == [
        "generateId",
        "readTasksFromFile",
        "verifyTask",
        "writeTasksToFile",
    ]
    assert ("const { addTask } = require('./database');", "database.js") in [
        (statement.replace('"', "'"), path) for statement, path in snippets[0].imports
    ]


def test_a_method_is_not_blamed_for_a_builtin_that_refused_its_arguments(tmp_path):
    fixture = """
//- /main.py
class Door:
    def open(self):
        return True
def load():
    return $0open()
"""
    message = "TypeError: open() missing required argument 'file' (pos 1)"
    reasons = [snippet.reason for snippet in walk_fixture(tmp_path, fixture, message)]
    assert reasons[0] == "fails on line 5" and "refuses these arguments" not in reasons
