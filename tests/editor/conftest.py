import pytest

from tests.editor.analysis import Analysis
from tests.support.programs import need


@pytest.fixture(scope="package")
def analysis(tmp_path_factory):
    with Analysis(need("node"), tmp_path_factory.mktemp("libraries")) as started:
        yield started
