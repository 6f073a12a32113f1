"""avf's way through an encoder against the library's own. The models are small and random."""

import numpy as np
import pytest

from avf.audio import encoders
from avf.clip import Clip
from avf.errors import AvfError

transformers = pytest.importorskip("transformers")
torch = pytest.importorskip("torch")
pytestmark = pytest.mark.xdist_group("ideas")  # so that one process imports them


def stored(folder, model, front_end):
    model.save_pretrained(folder / "given")
    front_end.save_pretrained(folder / "given")
    return encoders.store_encoder(str(folder / "given"), None, folder / "kept", "digest")


def hiss(samples):
    sound = np.random.default_rng(0).standard_normal(samples, np.float32)
    return sound * np.float32(0.05 / sound.std())


@pytest.mark.parametrize("layer", [1, None])
def test_whisper_agrees_with_its_own_forward_pass(tmp_path, monkeypatch, layer):
    sizes = {"encoder_attention_heads": 2, "decoder_attention_heads": 2, "d_model": 16}
    config = transformers.WhisperConfig(encoder_layers=2, decoder_layers=1, **sizes)
    model, front_end = (
        transformers.WhisperModel(config).eval(),
        transformers.WhisperFeatureExtractor(),
    )
    encoder, sound = stored(tmp_path, model, front_end), hiss(16_000)
    monkeypatch.setattr(encoders, "WHISPER_SILENCE", 29 * 16_000)
    spectra = front_end(sound, sampling_rate=16_000, return_tensors="pt").input_features
    with torch.no_grad():
        theirs = model.encoder(spectra, output_hidden_states=True)
    expected = theirs.hidden_states[layer] if layer else theirs.last_hidden_state
    ours = encoders.encoder_frames(Clip(7 * sound), encoder=encoder, layer=layer)
    np.testing.assert_allclose(ours.values, expected[0, :50], atol=1e-4)


@pytest.mark.parametrize("family", ["Wav2Vec2", "Hubert", "WavLM"])
def test_the_wav2vec2_family_gives_50_frames_a_second_at_any_length(tmp_path, family):
    sizes = {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 16}
    config = getattr(transformers, f"{family}Config")(
        num_hidden_layers=3, conv_dim=[8] * 7, **sizes
    )
    model = getattr(transformers, f"{family}Model")(config)
    encoder = stored(tmp_path, model, transformers.Wav2Vec2FeatureExtractor())
    assert (encoder.revision, encoder.default_layer) == ("digest", 2)
    for samples, frames in ((160, 1), (8000, 50 // 2), (45 * 16_000, 45 * 50)):
        times, values = encoders.encoder_frames(Clip(hiss(samples)), encoder=encoder, layer=-1)
        assert (values.shape, times[0]) == ((frames, 16), 0.01)
    with pytest.raises(AvfError, match="has layers 0 to 3, not 4"):
        encoders.encoder_frames(Clip(hiss(800)), encoder=encoder, layer=4)


def test_another_kind_of_model_and_an_empty_folder_are_named(tmp_path):
    with pytest.raises(AvfError, match="could not be loaded"):
        encoders.store_encoder(str(tmp_path), None, tmp_path / "kept", "digest")
    transformers.BertConfig().save_pretrained(tmp_path)
    with pytest.raises(AvfError, match="a bert model, not of the Whisper or wav2vec2 family"):
        encoders.store_encoder(str(tmp_path), None, tmp_path / "kept", "digest")
