import pytest

from tests.support import avf


@pytest.mark.parametrize("command", ["run", "check", "align", "recognize", "import files"])
def test_help_and_a_missing_argument(command):
    assert "Example" in avf(*command.split(), "--help").stdout
    assert "Missing argument" in avf(*command.split(), ok=False).stderr
