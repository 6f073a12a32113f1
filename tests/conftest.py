import os
from pathlib import Path

# Before NumPy loads: tests run side by side, and so do the jobs that they start.
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OPENCV_FOR_THREADS_NUM"] = "1"

import pytest
from hypothesis import settings

from tests.support import copy_of, demo_rows, write_rows

settings.register_profile("quick", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("AVF_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("AVF_TEST_DATA does not name the real recordings")
    return Path(folder).absolute()


@pytest.fixture(scope="session")
def face_model(data):
    return str(data / "models" / "face_detection_yunet_2023mar.onnx")


@pytest.fixture(scope="session")
def corpora(tmp_path_factory):
    """Small synthetic corpora: `words.csv` and `sentences.csv`. Not to be changed."""
    folder = tmp_path_factory.mktemp("corpora")
    write_rows(folder / "words.csv", demo_rows(folder, "recognition", 4, words=3, takes=2))
    write_rows(folder / "sentences.csv", demo_rows(folder, "prominence", 2, sentences=24))
    return folder


@pytest.fixture
def folder(corpora, tmp_path):
    """A copy of `corpora` to change at will."""
    return copy_of(corpora, tmp_path / "my study")
