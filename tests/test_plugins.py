"""Finding, following and checking users' code, and the settings that name it."""

import sys
from dataclasses import replace

import numpy as np
import pytest

from avf.audio_forms import audio_form
from avf.clip import Clip
from avf.config import RecognitionSettings
from avf.config_file import ConfigFile
from avf.corpus import grid
from avf.corpus.file_cache import FileCache
from avf.degradation import Treatment, degrade
from avf.errors import AvfError
from avf.extraction import extract
from avf.fusion import Fuser
from avf.parts import Degradation, Extractor, Fusion
from avf.plugins.loading import import_from
from avf.plugins.reach import inspect_function
from tests.support import ROOT, checked, read_rows, write_config

FILES = {
    "ideas.py": """
import numpy as np
from kit import tools
from kit.tools import used
SIZE = 3
TABLE = {}
TABLE["a"] = 1
OTHER = np.ones(2)
def register(function):
    TABLE[function.__name__] = function
@register
def registered(): return 5
def inner(x): return x * SIZE
def mine(clip):
    from kit import late
    return inner(used(TABLE)) + late.VALUE
def unrelated(): return tools.unused() + OTHER
if __name__ == "__main__":
    print(7)
""",
    "kit/__init__.py": "",
    "kit/tools.py": "from .deep import DEPTH\ndef used(x): return DEPTH\ndef unused(): return 8\n",
    "kit/deep.py": "DEPTH = 4\n",
    "kit/late.py": "VALUE = 6\n",
}
CLIP = Clip(
    sound=np.ones(8000, np.float32),
    mouths=np.zeros((12, 96, 96), np.uint8),
    times=np.arange(12) / 25,
    nose=np.arange(24.0).reshape(12, 2),
    name="s1_07",
)


@pytest.fixture(autouse=True)
def fresh_imports(monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    yield
    import_from(sys.path[0])


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)


def own(folder, body):
    """The fields of a part whose function has this `body`."""
    code = "import numpy as np\nfrom dataclasses import replace\ndef f(x, level=0, rng=0):\n    "
    write(folder, {"ideas.py": code + body})
    found = inspect_function(f"{folder}/ideas.py:f", folder, FileCache())
    return {"function": "ideas.py:f", "own": found}


@pytest.mark.parametrize(
    ("old", "new", "matters"),
    [
        *((f" {digit}\n", " 9\n", True) for digit in "13456"),
        ("x * SIZE", "x + SIZE", True),
        (" 8\n", " 9\n", False),
        ("print(7)", "print(9)", False),
        ("np.ones(2)", "np.zeros(2)", False),
        ("def mine(clip):", "# Mine.\n\ndef mine( clip ):", False),
        ("import numpy as np", "import numpy as np, scipy\ndef new(): return scipy", False),
    ],
)
def test_the_digest_follows_what_a_function_reaches(tmp_path, old, new, matters):
    edited = {name: text.replace(old, new) for name, text in FILES.items()}
    assert edited != FILES
    digests = set()
    for files in (FILES, edited):
        write(tmp_path, files)
        digests.add(inspect_function(f"{tmp_path}/ideas.py:mine", tmp_path, FileCache()).digest)
    assert len(digests) == 1 + matters


@pytest.mark.parametrize(
    "files",
    [
        {
            "helper.py": "STEPS = []\ndef step(f): STEPS.append(f)",
            "ideas.py": "from helper import *\n@step\ndef a(): return 111\ndef f(): STEPS[0]()",
        },
        {
            "helper.py": "STEPS = []\ndef step(f): STEPS.append(f)",
            "ideas.py": "from helper import step, STEPS\n@step\ndef a(): 111\ndef f(): STEPS[0]()",
        },
        {"ideas.py": "class A: pass\ndef tune(): A.x = 111\n_ = tune()\ndef f(): return A.x"},
        {
            "shared.py": "X = 0",
            "tuned.py": "import shared\nshared.X = 111",
            "ideas.py": "import shared, tuned\ndef f(): return shared.X",
        },
        {
            "lib/__init__.py": "GAIN = 111",
            "lib/filters.py": "",
            "ideas.py": "import lib.filters\ndef f(): return lib.GAIN",
        },
    ],
)
def test_the_digest_follows_what_an_import_changes(tmp_path, files):
    digests = set()
    for number in ("111", "222"):
        write(tmp_path, {name: text.replace("111", number) for name, text in files.items()})
        digests.add(inspect_function(f"{tmp_path}/ideas.py:f", tmp_path, FileCache()).digest)
    assert len(digests) == 2


def test_two_folders_may_each_have_a_helper(tmp_path):
    code = "def f(clip):\n    from helper import VALUE\n    return [VALUE] * 12"
    extractors = []
    for value in (1, 2):
        write(tmp_path, {f"v{value}/helper.py": f"VALUE = {value}", f"v{value}/idea.py": code})
        found = inspect_function(f"{tmp_path}/v{value}/idea.py:f", tmp_path, FileCache())
        assert found.files[0].path == f"{tmp_path}/v{value}/helper.py"
        extractors.append(Extractor("idea.py:f", "video", own=found))
    assert [next(extract(each, [CLIP])).values.mean() for each in extractors * 2] == [1, 2, 1, 2]


@pytest.mark.parametrize(("repeats", "rate"), [(1, 25), (4, 100)])
def test_a_picture_feature_with_a_rate_is_late_with_the_picture(tmp_path, repeats, rate):
    part = own(tmp_path, f"return x.mouths[:, 0].repeat({repeats}, axis=0)")
    late = replace(CLIP, times=CLIP.times + 0.5)
    on_time, shifted = extract(Extractor(**part, modality="video", rate=rate), [CLIP, late])
    np.testing.assert_allclose(shifted.times, on_time.times + 0.5)


def test_a_module_is_found_beside_the_config(tmp_path):
    write(tmp_path, FILES)
    found = inspect_function("kit.tools:used", tmp_path, FileCache())
    assert [file.name for file in found.files] == ["__init__.py", "deep.py", "tools.py"]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return np.ones((13, 50))", r"for s1_07, ideas.py:f returned the shape \(13, 50\)"),
        ("return np.full((50, 2), np.nan)", "for s1_07, ideas.py:f returned NaN"),
        ("pass", "returned NoneType"),
        ("return np.fft.fft(x.sound).reshape(50, -1)", "not an array of real numbers"),
        ("return x.mouths.mean()", r"(?s)failed on s1_07:\nTraceback.*\n  File \S*ideas.py"),
        ("raise SystemExit(0)", "failed on s1_07"),
    ],
)
def test_a_bad_feature_is_named(tmp_path, body, message):
    with pytest.raises(AvfError, match=message):
        list(extract(Extractor(**own(tmp_path, body), modality="audio", rate=100), [CLIP]))


def test_a_feature_gets_a_copy_and_may_follow_the_videos_frames(tmp_path):
    body = "x.mouths += 2; assert x.sound is None; return x.mouths[:, 0]"
    ((times, values),) = extract(Extractor(**own(tmp_path, body), modality="video"), [CLIP])
    assert (times.tolist(), values.mean(), CLIP.mouths.max()) == (CLIP.times.tolist(), 2, 0)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return x.sound", "ndarray, not a clip"),
        ("return replace(x, sound=x.sound[1:])", r"shape \(7999,\)"),
        ("return replace(x, sound=x.sound * np.nan)", "NaN"),
        ("return replace(x, mouths=x.mouths / 255)", "not uint8"),
        ("return replace(x, mouths=x.mouths[::2])", "6 mouths, but times"),
        ("return replace(x, times=x.times[::-1])", "do not rise"),
    ],
)
def test_a_bad_degradation_is_named(tmp_path, body, message):
    treatment = Treatment(Degradation(**own(tmp_path, body), modality="both"), "mine", 1, 0)
    with pytest.raises(AvfError, match=f"for s1_07, ideas.py:f returned .*{message}"):
        degrade(treatment, CLIP)


def test_a_degradation_may_drop_frames(tmp_path):
    body = "return replace(x, mouths=x.mouths[::level], times=x.times[::level])"
    treatment = Treatment(Degradation(**own(tmp_path, body), modality="video"), "slow", 3, 0)
    changed = degrade(treatment, replace(CLIP, lips=np.zeros((12, 32, 32))))
    np.testing.assert_allclose(changed.nose, CLIP.nose[::3])
    assert changed.lips is None


@pytest.mark.parametrize(
    ("body", "message"),
    [("return x[0].T", r"shape \(3, 2\), not \(2, 3\)"), ("return x[0] ** 0.5", "for b, .* NaN")],
)
@pytest.mark.filterwarnings("ignore:invalid value")
def test_a_bad_fusion_is_named(tmp_path, body, message):
    with pytest.raises(AvfError, match=message):
        Fuser(Fusion(**own(tmp_path, body)), {})(np.array([[[1.0, 2, 3], [1, -2, 3]]]), ["a", "b"])


def corpus_with(folder, **settings):
    (folder / "ideas.py").write_text("def f(x): pass\nclass Rule: pass\n")
    (folder / "broken.py").write_text("def f(:\n")
    return checked(folder, read_rows(folder / "words.csv"), **settings)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"features": {"x": {"function": "ideas.py:f"}}}, "features.x: say what the function sees"),
        ({"features": {"x": {"function": "ideas.py:f", "modality": "audio"}}}, "give the 'rate'"),
        ({"features": {"x": {"function": "ideas.py"}}}, "expected file.py:name"),
        ({"features": {"x": {"function": "ideas.py:g", "modality": "video"}}}, "no function or"),
        ({"features": {"x": {"function": "ideas.py:Rule", "modality": "video"}}}, "is a class"),
        ({"features": {"x": {"function": "broken.py:f", "modality": "video"}}}, "SyntaxError"),
        ({"features": {"x": {"function": "no.such:f", "modality": "video"}}}, "No module named"),
        ({"fusions": {"li": {"function": "ideas.py:f", "streams": "audio"}}}, "'li' is taken"),
        ({"fusions": {"x": {"function": "ideas.py:f", "streams": "li"}}}, "no stream 'li'"),
        ({"fusions": {"x": {"function": "ideas.py:Rule", "streams": "ei"}}}, "needs the methods"),
        ({"degradations": {"blurr": 1}}, "did you mean 'blur'"),
        ({"degradations": {"offset": [80]}}, "from -2 to 2 .seconds"),
        ({"sweep": {"folds": [2, 3]}}, "sweep.folds: this cannot be swept: it sets the items"),
        ({"band": 4000, "sweep": {"band": [6000]}}, "no value may be above the study's, 4000"),
        ({"sweep": {"mixture": [2]}}, "did you mean 'mixtures'"),
        ({"sweep": {"mixtures": [0, 1]}}, "sweep.mixtures: should be greater than or equal to 1"),
    ],
)
def test_a_wrong_setting_is_named_before_any_job(folder, settings, message):
    with pytest.raises(AvfError, match=rf"(?s)config.yaml:\d+: recognition.*{message}"):
        raise AvfError(*corpus_with(folder, **settings).problems)


def test_a_sweep_lists_each_method_by_the_settings_that_affect_it(folder):
    sweep = {"tau": [2, [0, 5]], "hidden_units": [5, "3", 3]}
    corpus = corpus_with(folder, sweep=sweep, methods=["audio", "li", "cca_window", "robust"])
    assert {entry.name: entry.variant.count("+") for entry in corpus.entries} == {
        "audio": 0,
        "cca_window[tau=0/5]": 1,
        "cca_window[tau=2]": 1,
        "li[hidden_units=3]": 1,
        "li[hidden_units=5]": 0,  # the config's own
        "robust": 0,
    }


def test_a_stored_config_keeps_a_feature_that_is_named_as_a_new_method():
    features = {name: {"rate": 50} for name in ("net_robust", "net")}
    table = RecognitionSettings(corpus="demo", features=features).method_table()
    assert table["net_robust"].streams == ("net_robust",)


def test_an_idea_that_is_not_among_the_methods_is_noted(folder):
    pitch = {"function": "ideas.py:f", "modality": "video"}
    corpus = corpus_with(
        folder, features={"pitch": pitch}, methods="li", sweep={"band": [4e3, None]}
    )
    assert corpus.notes == ["'pitch' is not tested: 'methods' does not name it"]
    assert [entry.name for entry in corpus.entries] == ["li[band=default]", "li[band=4000]"]


def test_robust_comes_with_each_modality_alone_by_default(folder):
    names = [entry.name for entry in corpus_with(folder).entries]
    assert names[-3:] == ["robust_audio", "robust_video", "robust"]


def test_without_the_extra_one_sentence_says_how_to_install_it(folder, monkeypatch):
    monkeypatch.setattr(grid, "find_spec", lambda name: None)
    (problem,) = corpus_with(folder, features={"w": {"encoder": "openai/whisper-tiny"}}).problems
    assert "pip install '.[encoders]'" in problem
    assert "torch" not in (ROOT / "envs/pins.txt").read_text()


def test_a_rules_audio_only_form_has_the_same_rule_and_its_title_is_its_own(tmp_path):
    (tmp_path / "rules.py").write_text("def one(s): return s[0]\ndef other(s): return s[1]\n")
    fusions = {
        "mine": {"function": "rules.py:one", "streams": ["f0", "loudness", "nose"]},
        "unlike": {"function": "rules.py:other", "streams": ["f0", "loudness"]},
        "alike": {"function": "rules.py:one", "streams": ["f0", "loudness"], "title": "Mine"},
    }
    config = {"prominence": {"corpus": "demo", "fusions": fusions}}
    methods = ConfigFile(write_config(tmp_path, config)).config.prominence.method_table()
    assert audio_form(methods.pop("mine"), methods, {}) == "alike"
    fusions["alike"]["title"] = "AV DF"
    with pytest.raises(AvfError, match="another method has this title"):
        ConfigFile(write_config(tmp_path, config))
