"""The synthetic corpus as the quick check sees it."""

from avf.config import Config
from avf.corpus.file_cache import FileCache
from avf.corpus.listings import PictureSpan, SoundSpan
from avf.corpus.manifest import Row
from avf.corpus.rows import CheckedRow
from avf.corpus.sources import Source
from avf.corpus.words import Word
from avf.demo.corpus import DemoSpeaker
from avf.rates import RATE
from avf.studies import Study

FOLDER = "avf-work/{study}/demo/speaker={speaker}"


def demo_speakers(study: Study, config: Config) -> dict[str, DemoSpeaker]:
    settings = config.studies[study.name]
    size = settings.demo.model_dump(exclude={"speakers"})
    speakers = [
        DemoSpeaker(number + 1, study.demo_script, size, settings.framing, config.seed)
        for number in range(settings.demo.speakers)
    ]
    return {speaker.name: speaker for speaker in speakers}


def demo_rows(speaker: DemoSpeaker, study: str, cache: FileCache) -> list[CheckedRow]:
    def describe_takes() -> list[tuple]:
        return [
            (take.id, take.label, take.performance.duration, take.words, take.landmarks)
            for take in speaker.takes()
        ]

    rows = []
    for name, label, duration, words, landmarks in cache.remember(repr(speaker), describe_takes):
        file = Source(f"{FOLDER.format(study=study, speaker=speaker.name)}/{name}.mp4")
        row = Row(name, speaker.name, where=f"the demo's {name}", video=file.path, label=label)
        sound = SoundSpan(name, file, 0, duration, RATE)
        marked = landmarks if speaker.framing == "face" else None
        picture = PictureSpan(name, file, 0, duration, marked)
        rows.append(CheckedRow(row, 0, duration, sound, picture, [Word(*word) for word in words]))
    return sorted(rows, key=lambda checked: checked.id)
